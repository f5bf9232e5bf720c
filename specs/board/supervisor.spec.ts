/** What a person's commands owe the daemon. They run in this process, so that no daemon takes the requests away. */
import { mkdirSync, writeFileSync } from "node:fs";
import { beforeEach, expect, test, vi } from "vitest";
import { readBoard } from "../../actors/board/board.ts";
import { wakeDaemon } from "../../actors/daemon/wake.ts";
import { boardOperations } from "../../actors/operations/board/index.ts";
import { projectPath } from "../../actors/state/paths.ts";
import { readFinished, rememberFinished } from "../../actors/state/published.ts";
import { checkpointPath, readRequests } from "../../actors/state/requests.ts";
import { openLedger, readLedger } from "../../actors/state/vouching.ts";
import { scratch } from "./scratch.ts";

vi.mock("../../actors/daemon/wake.ts", () => ({ wakeDaemon: vi.fn(() => Promise.resolve()) }));

beforeEach(() => void vi.mocked(wakeDaemon).mockClear());

function project(files: Record<string, string>, started: string[] = []) {
  const root = scratch(files);
  vi.stubEnv("CLT_AGENT_STATE_DIR", `${root}/state`);
  mkdirSync(projectPath(root, "started"), { recursive: true });
  for (const id of started) writeFileSync(checkpointPath(root, id), "{}");
  const warnings: string[] = [];
  const call = { root, cwd: root, env: {}, run: null, warn: (warning) => warnings.push(warning) };
  const clt = async (name, input) => (await boardOperations[name].load())(input, call);
  return { root, clt, warnings };
}

const task = { id: "k3f9x2" };
const running = { "doing.md": "- A <!-- clt id=k3f9x2 -->\n- B\n" };

test.each([
  ["status", { task, to: "backlog" }, { action: "release" }],
  ...["done", "archive", "delete", "claim", "handoff"].map((name) => [name, { task }, { action: "release" }]),
  ["block", { task, text: "No key" }, { action: "block", reason: "No key" }],
])("%s of a started task leaves a request and wakes the daemon", async (name, input, request) => {
  const { root, clt } = project(running, [task.id]);
  await clt(name, input);
  expect(readRequests(root)).toMatchObject([{ task: task.id, ...request }]);
  expect(wakeDaemon).toHaveBeenCalledOnce();
});

test("a note, an edit or another task's move leaves a run alone, and undo does not", async () => {
  const { root, clt } = project(running, [task.id]);
  await clt("done", { task: { status: "doing", index: 2 } });
  await clt("status", { task, to: "doing" });
  await clt("note", { task, text: "Hm" });
  await clt("edit", { task, text: "Other" });
  expect(readRequests(root)).toEqual([]);
  expect(wakeDaemon).not.toHaveBeenCalled();
  await clt("undo", {});
  expect(readRequests(root)).toMatchObject([{ task: task.id, action: "release" }]);
});

test("moving a goal releases its started subtasks", async () => {
  const { root, clt } = project({ "doing/g/task.md": "G <!-- clt id=g -->", "doing/g/doing.md": running["doing.md"] }, [
    "g",
    task.id,
  ]);
  await clt("done", { task: { id: "g" } });
  expect(
    readRequests(root)
      .map((request) => request.task)
      .sort(),
  ).toEqual(["g", task.id]);
});

test("a request that cannot be left does not refuse the move", async () => {
  const { root, clt, warnings } = project(running, [task.id]);
  writeFileSync(projectPath(root, "requests"), "not a folder");
  await clt("done", { task });
  expect(readBoard(root).byId(task.id).status).toBe("done");
  expect(warnings).toEqual([expect.stringContaining("could not be told")]);
});

test("the text of a finished task, added again, is a new task; deleting one forgets it", async () => {
  const { root, clt } = project({ "done.md": "- Again <!-- clt id=k3f9x2 -->\n" });
  rememberFinished(root, { id: task.id, fingerprint: readBoard(root).byId(task.id).fingerprint });
  expect((await clt("add", { words: ["Again"] })).toJSON()).toMatchObject({ id: expect.any(String), state: "ready" });
  expect((await clt("add", { words: ["New"] })).card.id).toBeNull();
  await clt("delete", { task });
  expect(readFinished(root)).toEqual([]);
});

test("a command that a person leaves in Todo is vouched for", async () => {
  const { root, clt } = project({ ...running, "backlog.md": "- ls <!-- clt type=command -->\n" }, [task.id]);
  openLedger(root, task.id);
  await clt("add", { words: ["Checked"], verify: ["true"] });
  await clt("add", { words: ["Plain"] });
  await clt("status", { task: { status: "backlog", index: 1 }, to: "todo" });
  expect(readLedger(root, task.id).map(([, trace]) => trace?.title)).toEqual(["Checked", "ls"]);
});
