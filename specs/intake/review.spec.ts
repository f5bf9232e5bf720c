import { expect, test } from "vitest";
import { imported } from "./scene.ts";

const committing = (options = {}) => imported({ settings: 'git = "commit"', ...options });
const commits = (p) => p.git("log", "--format=%s").split("\n").length;

const waits = { state: "review", reason: expect.stringContaining("came from outside") };

test("the agent is given it as a quotation, and it waits for review in a lane", async () => {
  const { p, id, prompts } = await committing();
  await p.clt(`edit ${id} --lane web --no-review`);
  await p.clt("run");
  expect(prompts()[0].prompt).toMatch(/came from outside this project.*\n\n> One\n/);
  expect([await p.json(`why ${id}`), commits(p)]).toMatchObject([waits, 1]);
});

test("it waits for review after a workflow's own gate", async () => {
  const toml = `[workflows.early.steps.work]\ntype = "agent"\non = { completed = "ask" }\n[workflows.early.steps.ask]\ntype = "gate"\non = { approved = "more" }\n[workflows.early.steps.more]\ntype = "command"\nrun = "true"\non = { passed = "@land", failed = "@block" }\n`;
  const { w, p, id } = await committing({ files: { "clt.toml": toml } });
  expect(await p.clt(`run ${id} --workflow early`)).toMatchObject({
    code: 0,
    stderr: expect.not.stringContaining("clt.toml"),
  });
  await p.clt(`approve ${id}`);
  await p.clt("wait");
  await w.until(async () => (await p.json(`why ${id}`)).state !== "running");
  expect([await p.json(`why ${id}`), commits(p)]).toMatchObject([waits, 1]);
});

test("it waits for review although its card has lost its source, and cannot be copied to a schedule", async () => {
  const { p, id } = await committing();
  expect((await p.clt(`schedule add a --every 1d --task ${id}`)).stderr).toContain("came from outside");
  p.write("tasks/todo.md", `- Other words <!-- clt id=${id} review=false -->\n`);
  await p.clt("run");
  expect(await p.json(`why ${id}`)).toMatchObject(waits);
});
