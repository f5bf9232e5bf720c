// Drives a transport directly, as the guardian would.
import { spawn } from "node:child_process";
import { onTestFinished, vi } from "vitest";
import { transportFor } from "../../../actors/guardian/runners/transports/index.ts";
import { world } from "../../support/index.ts";

/** Starts a rig in a new world. `setUp` is for the rig, `options` add to its runner's table, and `env` to the client's. */
export async function session(start, { setUp, options, env: more, files } = {}) {
  const w = await world();
  const rig = await start(w, { hasBuild: false, ...setUp });
  onTestFinished(rig.close);
  vi.stubEnv("CLT_AGENT_STATE_DIR", w.state);
  onTestFinished(() => void vi.unstubAllEnvs());
  const p = w.project({ files });
  const env = { ...w.env, ...rig.env, ...more };
  const transportWith = (changes, variables) =>
    transportFor({ ...rig.options, ...options, ...changes }, { ...env, ...variables });
  const transport = transportWith();
  const said = [];
  const box = (name = "clt-one") => ({ name, root: p.root, run: "k3f9x2/1" });
  const provide = (name, signal = new AbortController().signal, by = transport) =>
    by.provide(box(name), signal, (text) => said.push(text));

  /** Starts a program in a box. `ended` gives its `code`, its `bytes`, and those as `text`. */
  function open(entrance, program) {
    const [client, ...args] = entrance.command(program);
    const child = spawn(client, args, { env, cwd: "/" });
    const chunks = [];
    let stderr = "";
    child.stdin.on("error", () => {});
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.stderr.on("data", (chunk) => (stderr += chunk));
    const text = () => Buffer.concat(chunks).toString();
    const ended = new Promise((resolve) =>
      child.on("close", (code) => resolve({ code, stderr, text: text(), bytes: Buffer.concat(chunks) })),
    );
    return { child, text, ended };
  }

  function inside(entrance, program, stdin) {
    const { child, ended } = open(entrance, program);
    child.stdin.end(stdin);
    return ended;
  }

  const sh = async (entrance, script) => (await inside(entrance, ["sh", "-c", script])).text.trim();
  return { w, p, rig, transport, transportWith, said, box, provide, open, inside, sh };
}
