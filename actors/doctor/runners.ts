/** The runners that a project uses, and what is left on them. */
import type { Settings } from "../../machines/rules/settings.ts";
import { runnerNamed } from "../config/runner-names.ts";
import { commitHooks, repositoryOf } from "../git/repository.ts";
import { listBoxes } from "../guardian/runners/remote/records.ts";
import { transportFor } from "../guardian/runners/transports/index.ts";
import type { Env } from "../redact.ts";
import { about, checking, type Finding } from "./finding.ts";

async function runnerFindings(root: string, name: string, settings: Settings, env: Env, hidden: readonly number[]) {
  const subject = `runner ${name}`;
  const { warn } = about(subject);
  return checking(subject, async () => {
    const transport = transportFor(runnerNamed(name), env, hidden);
    const found = (await transport.check(root)).map((finding): Finding => ({ ...finding, subject }));
    const repository = await repositoryOf(root);
    if (transport.confines && settings.profile === null)
      found.push(
        warn(
          "No profile is chosen, so an agent there has no login.",
          "Run `clt auth login NAME`, then `clt agent set profile NAME`.",
        ),
      );
    if (settings.git !== "off" && !settings.review && commitHooks(repository).length > 0)
      found.push(
        warn(
          `The Git hooks (${commitHooks(repository).join(", ")}) run on this machine, on the work that comes back.`,
          "If they run the project's code, look first: `clt agent set review on`.",
        ),
      );
    return found;
  });
}

export async function runnersFindings(root: string, settings: Settings, env: Env, hidden: readonly number[]) {
  const names = [...new Set([settings.runner, ...settings.runners])].filter((name) => name !== "local");
  const found = await Promise.all(names.map((name) => runnerFindings(root, name, settings, env, hidden)));
  const kept = listBoxes().filter((box) => box.root === root && (box.state === "keep" || box.owed));
  const left = kept.map(({ name, runner, task, generation, owed, pinned }) =>
    about(`runner ${runner}`).warn(
      `${name}, of the run ${task}/${generation}, ${owed ? "is still to be given up" : pinned ? "is kept" : "is kept, as that run did not end well"}.`,
      `\`clt box remove ${name}\` removes it.`,
    ),
  );
  return [...found.flat(), ...left];
}
