import { onTestFinished } from "vitest";
import { standIn } from "../conformance/stand-in.ts";
import { github, key } from "./services.mjs";

export async function started(starting) {
  const service = await starting;
  onTestFinished(service.close);
  return service;
}

/** A project whose person has a key in TRACKER_LOGIN, a name that does not say that it is secret. */
export const keyed = (options = {}) => standIn({ ...options, env: { TRACKER_LOGIN: key, ...options.env } });

/** `from` is the command that imports from it. */
export async function withGithub(issues, options) {
  const hub = await started(github(issues));
  const from = `import github acme/shop --url ${hub.url} --key-env TRACKER_LOGIN`;
  return { ...(await keyed(options)), hub, from };
}

/** A project with one card from outside, in Todo. */
export async function imported(options = {}, title = "One") {
  const made = await standIn(options);
  const line = JSON.stringify({ id: 1, title });
  const { items } = await made.p.json(["import", "command", "own", `echo '${line}'`, "--trusted"]);
  return { ...made, id: items[0].id };
}
