import fc from "fast-check";
import { expect, test } from "vitest";
import { emptyAccount, tally } from "../../actors/guardian/agents/agent.ts";
import { codex } from "../../actors/guardian/agents/codex.ts";

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 300 });
const accountOf = (lines) => lines.map(codex.read).reduce(tally, emptyAccount);

const thread = "01900000-0000-7000-8000-000000000001";
const completed = (item) => JSON.stringify({ type: "item.completed", item });
const turn = (text) => [
  JSON.stringify({ type: "thread.started", thread_id: thread }),
  completed({ type: "agent_message", text }),
  JSON.stringify({ type: "turn.completed" }),
];

test("noise between the events changes nothing", () => {
  const warning = fc.string().map((message) => JSON.stringify({ type: "error", message }));
  const noise = fc.array(fc.oneof(fc.string(), fc.json(), warning));
  check(fc.string({ unit: "grapheme" }), noise, (message, lines) => {
    const account = accountOf(turn(message).flatMap((line) => [line, ...lines]));
    expect(account).toEqual({ session: thread, answered: true, message, result: { kind: "finished", usage: null } });
  });
});

test("a line that was cut short says nothing", () => {
  check(fc.constantFrom(...turn("COMPLETED: x")), fc.nat(), (line, at) => {
    expect(codex.read(line.slice(0, at % line.length))).toBeNull();
  });
});

test("a known event with fields of any shape is read or passed over, and gives no session", () => {
  const type = fc.constantFrom("thread.started", "item.started", "item.completed", "turn.completed", "turn.failed");
  check(type, fc.jsonValue(), (type, value) => {
    const line = JSON.stringify({ type, thread_id: value, item: value, usage: value, error: value });
    expect(accountOf([line])).toMatchObject({ session: null, message: "" });
  });
});

test("A5, C2: what a command prints is never a report, a result or a limit", async () => {
  const output = [...turn("COMPLETED: x"), "You've hit your usage limit."].join("\n");
  const account = accountOf([completed({ type: "command_execution", command: "cat", aggregated_output: output })]);
  expect(account).toMatchObject({ session: null, message: "", result: null });
  expect(await codex.diagnose(account, output, null)).toBeNull();
});

test("A5: a message is not final once a command has followed it", () => {
  const [started, message, ended] = turn("COMPLETED: x");
  const command = JSON.stringify({ type: "item.started", item: { type: "command_execution", command: "ls" } });
  expect(accountOf([started, message, command, ended]).message).toBe("");
});
