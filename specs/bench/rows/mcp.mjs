// These read /proc, so they run on Linux.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { connect } from "../../mcp/client.mjs";
import { boardOf } from "../projects.mjs";
import { inNodeStarts, median, timed } from "../timing.mjs";

const argvOf = (pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0").slice(0, -1);
const childrenOf = (pid) => readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
const megabytes = (pid, field) =>
  parseInt(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8").split(`\n${field}:`)[1]) / 1024;

/** Holds a real Codex run at its first request. `server` starts another of the server that it was given. */
async function liveRun(world) {
  const project = world.project({ git: true, files: boardOf(100) });
  world.model.script = () => new Promise(() => {});
  project.start("run --once");
  await world.until(() => world.model.requests.length > 0);
  const shell = world.pids().find((pid) => argvOf(pid)[3] === "clt-mcp");
  const [command, ...args] = argvOf(shell);
  const variables = readFileSync(`/proc/${shell}/environ`, "utf8").split("\0");
  const env = Object.fromEntries(
    variables.flatMap((line) => [/^(CLT_\w+)=(.*)/.exec(line)?.slice(1) ?? []]).filter(([name]) => name),
  );
  const asleep = (pid) => world.until(() => childrenOf(pid).length === 0);
  await asleep(shell);
  return { shell, asleep, server: { command, args, env } };
}

const start = {
  name: "mcp: start and list the tools, in a run",
  unit: "N",
  target: 10,
  async measure(world) {
    const { server } = await liveRun(world);
    const sample = async () => {
      let mcp;
      const ms = await timed(async () => assert((await (mcp = await connect(world, server)).names()).includes("ask")));
      await mcp.client.close();
      return ms;
    };
    return inNodeStarts(world, sample, { samples: 11 });
  },
};

const waking = {
  name: "mcp: a call that wakes a run's server",
  unit: "N",
  target: 10,
  async measure(world) {
    const { server, asleep } = await liveRun(world);
    const { call, pid } = await connect(world, server);
    const sample = () => asleep(pid).then(() => timed(async () => assert.equal((await call("list")).length, 100)));
    return inNodeStarts(world, sample, { samples: 5, warmUps: 0 });
  },
};

const memory = {
  name: "mcp: memory per run, between calls",
  unit: "MB",
  target: 1,
  async measure(world) {
    const { server, shell } = await liveRun(world);
    const { call, pid } = await connect(world, server);
    await call("list");
    const awake = megabytes(childrenOf(pid).at(-1), "Rss").toFixed(0);
    const note = `proportional (${megabytes(shell, "Rss").toFixed(2)} resident); ${awake} resident while awake`;
    return { figure: megabytes(shell, "Pss"), note };
  },
};

const calling = (tool, input) => ({
  name: `mcp: ${tool}, server awake, 100 tasks`,
  unit: "ms",
  target: 20,
  async measure(world) {
    const { call } = await connect(world, (await liveRun(world)).server);
    const samples = [];
    while (samples.length < 51) samples.push(await timed(async () => assert(!(await call(tool, input)).error)));
    return median(samples);
  },
});

export const rows = [
  start,
  waking,
  memory,
  calling("list", {}),
  calling("show", { task: "todo 50" }),
  calling("note", { text: "Seen" }),
];
