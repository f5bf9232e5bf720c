/** For specs that are not about the agents, and should spend no time on them. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { shellQuoted } from "../../runtime/programs.ts";
import { scene } from "../runs/scene.ts";
import { agentPaths, writeFiles } from "../support/index.ts";

const table = `agent = "stand-in"
access = "full"
[agents.stand-in]
command = ["stand-in", "{session}"]
resume = ["stand-in", "{session}"]
writable = ["~/prompts"]`;

const completes = ['echo "$task" >> work.txt', "COMPLETED: Did it."];

/**
 * A `scene` whose agent is a shell script, which answers its nth prompt with `turns[n]`, or
 * with the last: commands, then a message. `$task` is the task's first line. Its runs must not overlap.
 */
export async function standIn({ turns = [completes], settings = "", ...rest } = {}) {
  const made = await scene({ ...rest, settings: `backoff = 0.05\n${settings}\n${table}` });
  const { home, bin } = made.w;
  const folder = join(home, "prompts");
  const answer = (...all) => {
    const cases = all.map((turn, at) => {
      const steps = [turn].flat();
      const work = steps.slice(0, -1).map((step) => `{ ${step}\n} >&2\n`);
      return `${at + 1 < all.length ? at : "*"}) ${work.join("")}printf '%s\\n' ${shellQuoted(steps.at(-1))};;`;
    });
    const script = `#!/bin/sh
turn=$(($(ls ~/prompts | wc -l)))
{ echo "$1"; cat; } > ~/prompts/$turn
task=$(sed -n 4p ~/prompts/$turn)
echo Working.
case $turn in
${cases.join("\n")}
esac
`;
    writeFiles(bin, { "stand-in": script });
  };
  answer(...turns);
  writeFiles(folder, { ".keep": "" });
  const prompts = () =>
    Array.from({ length: readdirSync(folder).length - 1 }, (_, at) => {
      const [, thread, prompt] = /(.*)\n([^]*)/.exec(readFileSync(join(folder, String(at)), "utf8"));
      return { thread, prompt };
    });
  return { ...made, answer, prompts };
}

/** An environment in which only these agents are installed. `clt doctor` starts every one that is. */
export const installed = (...agents) =>
  Object.fromEntries(
    Object.entries(agentPaths).map(([agent, path]) => [
      `CLT_AGENT_${agent.toUpperCase()}_PATH`,
      agents.includes(agent) ? path : `no-${agent}`,
    ]),
  );
