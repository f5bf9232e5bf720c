// Every command that answers without waiting for a process, a person or a network, through each way of calling it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect as connectSocket } from "node:net";
import { join } from "node:path";
import { WebSocket } from "ws";
import { connect } from "../../mcp/client.mjs";
import { runThenSay } from "../../support/model/server.mjs";
import { boardOf, startDaemon } from "../projects.mjs";
import { median, timeClt, timed } from "../timing.mjs";

const plain = [
  ...["list", "report", "history", "activity", "cost", "workflow", "validate", "wait", "worktree", "threads list"],
  ...["agent projects", "agent status", "agent logs", "agent set", "agent pause", "agent resume", "agent reconcile"],
  ...["auth list", "models list", "schedule list", "lane list", "memory list", "memory tokens"],
  ...["memory compact", "skills list", "import list", "peer list", "serve status", "inspect"],
];

/** Each is a command, its arguments and its options. Together they leave the board as they found it. */
const stepsFor = (done, open) => [
  ...plain.map((name) => [name]),
  ...["show", "why", "diff", "receipt", "logs"].map((name) => [name, { task: done }]),
  ["memory note", { words: "Prices are in cents" }, { type: "decision" }],
  ["memory search", { query: "cents" }],
  ...[
    ["add", { words: ["One more"] }],
    ["edit", { task: open, text: "Another text" }],
    ["note", { task: open, text: "Seen" }],
    ["block", { task: open, text: "Not yet" }],
    ["status", { task: open, to: "backlog" }],
    ["reorder", { task: open, position: 1 }],
    ["done", { task: open }],
    ["archive", { task: done }],
    ["delete", { task: open }],
  ].flatMap((step) => [step, ["undo"]]),
];

/** Each gives the function that times one step, or returns null for a step that it does not offer. */
const interfaces = {
  CLI: (world) => (name, args, options) => {
    const flags = Object.entries(options).map(([key, value]) => `--${key}=${value}`);
    return timeClt(world, [...name.split(" "), ...Object.values(args).map(String), ...flags]).ms;
  },

  async socket(world) {
    const path = join(world.state, "socket/daemon");
    const socket = new WebSocket("ws://localhost", { createConnection: () => connectSocket(path) });
    await once(socket, "message");
    socket.send(JSON.stringify({ type: "hello", protocol: 1 }));
    const context = { root: world.cwd, env: world.env };
    const answer = () =>
      new Promise((resolve) =>
        socket.removeAllListeners("message").on("message", (data) => {
          const message = JSON.parse(data);
          if (message.type !== "progress") resolve(message);
        }),
      );
    return (name, args, options) =>
      timed(async () => {
        const input = { ...args, ...options, ...(args.task && { task: { id: args.task } }) };
        socket.send(JSON.stringify({ type: "call", id: "1", name, input, context }));
        assert.deepEqual({ name, error: (await answer()).error }, { name, error: undefined });
      });
  },

  async MCP(world) {
    const { client, names } = await connect(world);
    const tools = await names();
    return (name, { words, ...args }, options) => {
      const [tool, input] = [
        name.replace(/[ -]/g, "_"),
        { ...args, ...options, ...(words && { text: String(words) }) },
      ];
      if (!tools.includes(tool)) return null;
      return timed(async () => {
        const { isError, content } = await client.callTool({ name: tool, arguments: input });
        assert(!isError, `${name}: ${content[0].text}`);
      });
    };
  },
};

const row = (way, count) => ({
  name: `every command: the slowest through the ${way}, ${count.toLocaleString("en")} tasks`,
  unit: "ms",
  target: 500,
  async measure(world) {
    world.model.script = runThenSay(["echo done > work.txt"], "COMPLETED: Did it.");
    const project = world.project({ git: true, files: boardOf(count) });
    await project.clt("agent git-commit enable");
    await project.clt("run --once");
    const [{ id: done }] = await project.json("list done");
    const { id: open } = await project.json(["add", "Left open"]);
    await project.clt("agent unregister");
    await startDaemon(world);
    const time = await interfaces[way](world);
    const samples = new Map();
    for (let round = 0; round < 5; round++) {
      for (const [name, args = {}, options = {}] of stepsFor(done, open)) {
        const ms = await time(name, args, options);
        if (ms !== null) samples.set(name, [...(samples.get(name) ?? []), ms]);
      }
    }
    const times = [...samples].map(([name, all]) => [name, median(all)]).sort(([, a], [, b]) => b - a);
    const slowest = times.slice(0, 6).map(([name, ms]) => `${name} ${Math.round(ms)}`);
    const middle = median(times.map(([, ms]) => ms)).toFixed(1);
    return { figure: times[0][1], note: `median of ${times.length} commands ${middle}; ${slowest.join(", ")}` };
  },
});

export const rows = Object.keys(interfaces).flatMap((way) => [row(way, 10), row(way, 10_000)]);
