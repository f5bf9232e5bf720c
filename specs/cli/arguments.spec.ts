import { expect, test } from "vitest";
import { checkInput } from "../../actors/operations/input.ts";
import type { Params } from "../../actors/operations/operation.ts";
import { Arguments } from "../../ui/cli/arguments.ts";
import { splitCommand } from "../../ui/cli/command.ts";

const options = {
  model: { kind: "string", short: "m", help: "" },
  dryRun: { kind: "boolean", short: "n", help: "" },
  limit: { kind: "integer", help: "" },
  verify: { kind: "strings", help: "" },
  parent: { kind: "task", help: "" },
  after: { kind: "tasks", help: "" },
  effort: { kind: "string", choices: ["low", "high"], help: "" },
} as const;

const positional = (kind) => ({ kind, positional: true, required: true, help: "" }) as const;

const commands: Record<string, Params> = {
  add: { words: positional("strings"), ...options },
  note: { task: positional("task"), text: positional("text"), ...options },
  status: { task: positional("task"), to: positional("status") },
  done: { task: positional("task") },
  wait: { tasks: positional("tasks") },
};

async function parse(line: string | string[]) {
  const { command, rest } = splitCommand(typeof line === "string" ? line.split(" ") : line);
  return checkInput(command, commands[command], await new Arguments(command, commands[command], rest).input());
}

const todo1 = { status: "todo", index: 1 };

test.each(["007", "1e3", "0x10", "1234e56", "true", ""])("L13: %j stays as it was typed", async (value) => {
  expect(await parse(["add", "--dry-run", value, "--model", value])).toEqual({
    dryRun: true,
    words: [value],
    model: value,
  });
});

test.each([
  [["add", "- fix the Cache-key"], { words: ["- fix the Cache-key"] }],
  [["add", "--", "--model", "-h"], { words: ["--model", "-h"] }],
  [["add", "x", "--model=-big"], { words: ["x"], model: "-big" }],
  [["add", "x", "--verify", "- a", "--verify=b=c"], { words: ["x"], verify: ["- a", "b=c"] }],
  [["add", "Drop", "--force", "-lah", "-5", "--limit", "2"], { words: ["Drop", "--force", "-lah", "-5"], limit: 2 }],
  [["add", "-nmbig", "x", "--no-dry-run"], { words: ["x"], model: "big", dryRun: false }],
])("L15: %j keeps its dashes", async (args, input) => {
  expect(await parse(args)).toEqual(input);
});

test.each([
  ["done todo 1", { task: todo1 }],
  ["done 1 1", { task: todo1 }],
  ["done 123456", { task: { id: "123456" } }],
  ["done doing 1.todo.2", { task: { status: "todo", index: 2, parent: { status: "doing", index: 1 } } }],
  ["done k3f9x2.1.1", { task: { ...todo1, parent: { id: "k3f9x2" } } }],
  ["status 0 4 2", { task: { status: "backlog", index: 4 }, to: "doing" }],
  ["status k3f9x2 3", { task: { id: "k3f9x2" }, to: "done" }],
  ["note k3f9x2 3 tries left", { task: { id: "k3f9x2" }, text: "3 tries left" }],
  ["wait k3f9x2 todo 1 a81bq0", { tasks: [{ id: "k3f9x2" }, todo1, { id: "a81bq0" }] }],
  ["add --parent todo 1 x", { parent: todo1, words: ["x"] }],
  ["add x --after todo.1,k3f9x2 --after=todo 1", { after: [todo1, { id: "k3f9x2" }, todo1], words: ["x"] }],
  ["-C /x --json done --local todo 1 --cwd-file f", { task: todo1 }],
])("%s names its tasks", async (line, input) => {
  expect(await parse(line)).toEqual(input);
});

test.each([
  ["done tdoo 1", "invalid", "Invalid status. Use 'backlog', 'todo', 'doing', or 'done'."],
  ["status todo 1 dong", "invalid", "Invalid status. Use 'backlog', 'todo', 'doing', or 'done'."],
  ["done todo one", "invalid", "Invalid task index. Please provide a number."],
  ["done todo -1", "invalid", "Invalid task index. Please provide a number."],
  ["done todo 0", "invalid", "Task index must be 1 or greater."],
  ["done todo", "usage", "Missing the task's index after 'todo'."],
  ["done 1", "usage", "Missing the task's status before '1'."],
  ["done", "usage", "Missing <task>."],
  ["done todo 1 2", "usage", "Unexpected argument '2'."],
  ["add --modle x", "usage", "Unknown option '--modle'."],
  ["note todo 1 x --modle=y", "usage", "Unknown option '--modle'."],
  ["add x --model --json", "usage", "--model needs a value."],
  ["add x --dry-run=no", "usage", "--dry-run takes no value."],
  ["add x --limit 1e3", "usage", "--limit must be a whole number, not '1e3'."],
  ["add x --effort hihg", "usage", "Invalid value 'hihg' for --effort. Did you mean high? Valid values: low, high."],
])("%s is refused", async (line, code, message) => {
  await expect(parse(line)).rejects.toMatchObject({ code, message });
});

test.each([
  [null, "must be an object"],
  [{ task: todo1, text: "x", constructor: 1 }, "has no parameter 'constructor'"],
  [{ task: { status: "todo", index: 0 }, text: "x" }, "<task> must be a task"],
  [{ task: { ...todo1, parent: "x" }, text: "x" }, "<task> must be a task"],
  [{ task: todo1, text: 7 }, "<text> must be text"],
  [{ task: todo1, text: "x", verify: "one" }, "--verify must be a list"],
])("input of %j from another program is refused", (input, message) => {
  expect(() => checkInput("note", commands.note, input)).toThrow(message);
});
