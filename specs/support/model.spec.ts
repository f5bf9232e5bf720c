import { expect, test } from "vitest";
import { codexPath, runThenSay, world } from "./index.ts";

const flags = ["exec", "--json", "--skip-git-repo-check", "-s", "workspace-write", "-c", "approval_policy=never"];

test.each([
  ["its default model", []],
  ["a model with plain function tools", ["-m", "gpt-5.5"]],
])("the real Codex runs a shell command and resumes its thread, with %s", async (_, model) => {
  const w = await world({ script: runThenSay(["echo made | tee -a made.txt"], "COMPLETED: Made it.") });
  const project = w.project({ files: { "AGENTS.md": "Be brief.\n" } });

  const first = await w.exec(codexPath, [...flags, ...model, "-"], { stdin: "Make a file" });
  expect(first).toMatchObject({ code: 0, stdout: expect.stringContaining("COMPLETED: Made it.") });
  expect(project.read("made.txt")).toBe("made\n");

  const { thread_id: thread } = JSON.parse(first.stdout.split("\n")[0]);
  await w.exec(codexPath, [...flags, ...model, "resume", thread, "-"], { stdin: "Again" });
  expect(w.model.requests).toMatchObject([
    { thread, turn: 0, prompt: "Make a file", results: [] },
    { thread, turn: 0, results: [expect.stringContaining("made")] },
    { thread, turn: 1, prompts: ["Make a file", "Again"], results: [] },
    { thread, turn: 1, reply: { say: "COMPLETED: Made it." } },
  ]);
});

test.each([
  ["401", "401"],
  ["429", "429"],
  ["limit", "usage limit"],
  ["500", "high demand"],
  ["cut", "stream disconnected"],
  ["context", "context window"],
])("the real Codex sees a scripted %s failure, and does not retry", async (fail, message) => {
  const w = await world({ script: () => ({ fail }) });
  const { code, stdout } = await w.exec(codexPath, [...flags, "-"], { stdin: "Try" });
  expect(code).toBe(1);
  expect(JSON.parse(stdout.trim().split("\n").at(-1)).error.message).toContain(message);
  expect(w.model.requests).toHaveLength(1);
});

test("closing a world ends an agent that still waits for the model", async () => {
  const w = await world({ script: () => ({ fail: "hang" }) });
  const agent = w.spawn(codexPath, [...flags, "-"], { stdin: "Wait" });
  await w.until(() => w.model.requests.length === 1);
  expect(w.pids()).toContain(agent.pid);
  await w.close();
  expect(w.pids()).toEqual([]);
});
