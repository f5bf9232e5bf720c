import { beforeEach, expect, onTestFinished, test } from "vitest";
import { completes, scene, taskIn } from "../runs/scene.ts";
import { needs } from "../support/index.ts";
import { startModel } from "../support/model/server.mjs";

beforeEach(() => void (process.platform === "linux" && needs("bwrap", "socat")));

const ownFile = ({ prompt, results }) =>
  results.length === 0 ? { run: `echo done > '${taskIn(prompt)}.txt'` } : { say: "COMPLETED: Did it." };

test("at a limit another agent goes on in the same worktree and run, from a summary, and later tasks go straight to it", async () => {
  const { w, p, prompts } = await scene({
    todo: ["One", "Two"],
    settings: 'git = "commit"\nattempts = 1\nmodel = "gpt-5.5"\nfallback = ["claude"]',
    script: (seen) => {
      if (seen.agent === "codex") return seen.results.length === 0 ? { run: "pwd > first-half" } : { fail: "limit" };
      return seen.results.length === 0 ? { run: `pwd > ${taskIn(seen.prompt)}` } : { say: "COMPLETED: Did it." };
    },
  });
  const { code, stdout } = await p.clt("run");
  expect([code, stdout]).toEqual([0, expect.stringContaining("claude, in place of codex,")]);
  expect(prompts().map(({ agent, prompt }) => [agent, taskIn(prompt)])).toEqual([
    ["codex", "One"],
    ["claude", "One"],
    ["claude", "Two"],
  ]);
  expect(prompts()[1].prompt).toMatch(/An earlier session[^]*\$ pwd > first-half/);
  expect(prompts()[1].body.model).toMatch(/^claude/);
  expect(p.read("One")).toBe(p.read("first-half"));
  expect(p.git("log", "-1", "--format=%B", "HEAD^")).toContain(`CLT-Task: claude:${prompts()[1].thread}`);
  expect((await p.json("history")).map(({ run, outcome }) => [run, outcome])).toEqual([
    [1, "done"],
    [1, "done"],
  ]);
  expect((await p.json("cost --by agent")).by.agent).toMatchObject(
    ["codex", "claude"].map((key) => ({ key, tokens: w.model.used(({ agent }) => agent === key) })),
  );
});

test("another profile of the same agent takes over in a session of its own; with both at their limit, the earlier reset is awaited", async () => {
  const soon = Math.ceil(Date.now() / 1000) * 1000 + 600_000;
  const { w, p, prompts } = await scene({
    todo: ["Work"],
    settings: 'fallback = ["spare"]',
    env: { SPARE_KEY: "dummy-spare-key" },
    script: ({ headers }) => ({ fail: "limit", resetsAt: headers.authorization ? soon + 3_600_000 : soon }),
  });
  const { folder } = await p.json("auth login spare --key SPARE_KEY");
  p.write(`${folder}/config.toml`, `${p.read("../.codex/config.toml")}requires_openai_auth = true\n`);
  await p.clt("run --detach");
  await w.until(async () => (await p.json("why doing 1")).until === soon);
  expect(prompts().map(({ headers, turn }) => [headers.authorization, turn])).toEqual([
    [undefined, 0],
    ["Bearer dummy-spare-key", 0],
  ]);
});

test("a fallback that is named during the wait is used on `clt resume`", async () => {
  const { p, prompts } = await scene({
    todo: ["Work"],
    script: (seen) => (seen.agent === "codex" ? { fail: "limit" } : completes(seen)),
  });
  const run = p.start("run");
  await run.printed("usage limit");
  await p.clt("agent set fallback claude");
  await p.clt("resume doing 1");
  expect([(await run.exited).code, prompts().at(-1).agent]).toEqual([0, "claude"]);
});

test("while one agent waits, the tasks of another go ahead, and no more of its own are started", async () => {
  const { w, p } = await scene({
    todo: ["One", "Two", "Three <!-- clt agent=claude -->"],
    settings: 'git = "commit"',
    script: (seen) => (seen.agent === "codex" ? { fail: "limit" } : completes(seen)),
  });
  await p.clt("run --detach");
  await w.until(async () => (await p.states()).Three === "done");
  expect(await p.states()).toEqual({ One: "waiting", Two: "ready", Three: "done" });
  expect((await p.json("why todo 1")).reason).toContain("usage limit");
});

test(
  "ten tasks over three agents outlast a usage limit, a network outage and a restart in each wait, and spend no attempt",
  { timeout: 180_000 },
  async () => {
    const agents = ["codex", "claude", "copilot"];
    const { w, p, killDaemon } = await scene({
      todo: Array.from({ length: 10 }, (_, at) => `Task ${at + 1} <!-- clt agent=${agents[at % 3]} -->`),
      settings: 'git = "commit"\nattempts = 1\nbackoff = 0.5',
      verify: "true",
    });
    let limit = "ahead";
    let outage = "ahead";
    w.model.script = async (seen) => {
      const midway = (title) => taskIn(seen.prompt) === title && seen.results.length === 1;
      if (limit === "ahead" && midway("Task 4")) limit = "on";
      if (limit === "on" && seen.agent === "codex") return { fail: "limit", resetsAt: Date.now() + 2_000 };
      if (outage === "ahead" && midway("Task 7")) [outage] = ["on", await w.model.reachable(false)];
      return ownFile(seen);
    };
    const run = p.start("run");
    await run.printed("usage limit");
    await killDaemon();
    limit = "over";
    await run.printed("cannot reach its model");
    await killDaemon();
    await w.model.reachable(true);
    expect((await run.exited).code).toBe(0);
    expect((await p.json("history")).map(({ run, outcome }) => [run, outcome])).toEqual(Array(10).fill([1, "done"]));
    expect([p.git("rev-list", "--count", "HEAD"), p.git("ls-files", "Task *").split("\n").length]).toEqual(["11", 10]);
  },
);

test("when a provider is at its limit, the same agent takes over on its own login and model", async () => {
  const lab = await startModel(() => ({ fail: "limit", resetsAt: Date.now() + 3_600_000 }));
  onTestFinished(() => lab.close());
  const { w, p } = await scene({ todo: ["Work"], settings: 'fallback = ["codex"]' });
  await p.clt(`models add lab --url ${lab.url}/v1`);
  await p.clt("models default lab:small");
  expect((await p.clt("run")).stdout).toContain("1 task done.");
  expect([lab, w.model].map(({ requests }) => requests[0].body.model)).toEqual([
    "small",
    expect.stringMatching(/^gpt/),
  ]);
});
