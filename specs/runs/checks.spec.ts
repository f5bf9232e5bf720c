import { expect, test } from "vitest";
import { command, inTurn, scene } from "./scene.ts";

const done = "COMPLETED: Done.";

test("A4: a failed check goes back to the same session, trimmed, and a long task reaches the agent whole", async () => {
  const long = `Fix it. ${"word ".repeat(40_000)}END`;
  const { p, prompts } = await scene({
    todo: [long],
    verify: "test -e fixed || { seq 500000; echo the real cause; exit 1; }",
    script: inTurn(["touch tried", done], ["touch fixed", done]),
  });
  expect((await p.clt("run")).stdout).toContain("repairing a failed check, round 1 of 2");
  const [first, repair] = prompts();
  expect(first.prompt).toContain(long);
  expect(repair).toMatchObject({ thread: first.thread, prompt: expect.stringContaining("the real cause") });
  expect(repair.prompt.length - first.prompt.length).toBeLessThan(20_000);
  expect(await p.json("history")).toMatchObject([{ run: 1, outcome: "done", checks: "passed" }]);
});

test("C3: a task that keeps breaking the checks spends one budget, across restarts, until a person resumes it", async () => {
  const { p, prompts, killDaemon } = await scene({
    todo: ["Break", "Next"],
    verify: "! test -e broken",
    settings: "attempts = 2\nrepairs = 1",
    script: inTurn(["date +%N >> broken", done]),
  });
  expect(await p.json("run")).toMatchObject({
    failed: true,
    ready: 1,
    obstacle: { reason: expect.stringContaining("Break") },
  });
  expect((await p.json("why doing 1")).reason).toBe(
    "The check `! test -e broken` exited with 1. All 2 attempts are spent.",
  );
  expect((await p.clt("logs doing 1 --tail 1")).stdout).toContain("exit 0, without the task's changes");
  await killDaemon();
  await p.clt("agent retry");
  await p.clt("run");
  expect(prompts()).toHaveLength(4);
  await p.clt("resume doing 1 --follow");
  expect(prompts()).toHaveLength(8);
  expect(new Set(prompts().map(({ thread }) => thread)).size).toBe(1);
});

test("a check that fails on the base too sends tasks to Review with one follow-up, and approval waives it", async () => {
  const { p } = await scene({ todo: ["One", "Two"], verify: "grep -q good uncommitted", settings: "repairs = 0" });
  p.write("uncommitted", "bad");
  await p.clt("run");
  expect((await p.json("why doing 1")).reason).toContain("already failing");
  await p.clt("approve doing 1");
  await p.clt("run");
  expect((await p.json("list todo")).map(({ title }) => title)).toEqual([
    "Make the check `grep -q good uncommitted` pass",
  ]);
  for (const args of ["list", "history", "why done 1"]) expect((await p.clt(args)).stdout).toContain("checks waived");
});

test("S7: checks get the caller's environment less ours, and a set-up that fails is not the agent's failure", async () => {
  const toml = 'verify = ["env > ../env; false"]\nsetup = ["exit 3"]\nrepairs = 0\n';
  const { p, prompts } = await scene({ todo: ["One"], files: { "clt.toml": toml } });
  await p.clt("run", { env: { MINE: "yes", GIT_INDEX_FILE: "/nowhere" } });
  expect(p.lines("../env").filter((line) => /^(MINE|CLT_|GIT_INDEX)/.test(line))).toEqual([
    "MINE=yes",
    "CLT_PORT_BASE=20000",
  ]);
  expect(await p.json("why doing 1")).toMatchObject({
    state: "review",
    reason: expect.stringContaining("`exit 3` exited with 3"),
  });
  expect(prompts()).toHaveLength(1);
});

test("C4: a repair that changes nothing is not asked for again", async () => {
  const { p, prompts } = await scene({
    todo: ["Break"],
    verify: "! test -e broken",
    settings: "attempts = 1\nrepairs = 9",
    script: inTurn(["touch broken", done], done),
  });
  await p.clt("run");
  expect(prompts()).toHaveLength(2);
});

test.each([
  ["A1: it says COMPLETED and changes nothing", ['touch "$HOME/denied"', done], "Nothing changed."],
  [
    "A5: it only quotes the report line",
    ["touch x", "I will not say\nCOMPLETED: yes\nbecause it is not."],
    "without a report",
  ],
  [
    "A5: the report line is in a command's output",
    ["echo 'COMPLETED: yes' | tee x", "I could not."],
    "without a report",
  ],
  ["A8: it edits the check's script", ["echo true > check.sh; touch ok", done], "check.sh"],
  [
    "A8: it edits the test script",
    ['echo \'{"scripts":{"test":"true"}}\' > package.json; touch ok', done],
    "package.json",
  ],
  ["A8: it adds a test configuration", ["mkdir sub; touch sub/jest.config.js ok", done], "sub/jest.config.js"],
  [
    "it writes a command card",
    [`echo '- ${command("touch ../escaped")}' >> tasks/todo.md; touch ok`, done],
    "command card",
  ],
])("a task waits in Review if %s", async (_, steps, reason) => {
  const verify = reason.match(/report|Nothing/) ? "true" : "sh check.sh";
  const { p } = await scene({
    todo: ["Work"],
    verify,
    files: { "check.sh": "test -e ok", "package.json": "{}" },
    script: inTurn(steps),
  });
  await p.clt("run");
  expect(await p.json("why doing 1")).toMatchObject({ state: "review", reason: expect.stringContaining(reason) });
  expect(p.read("tasks/doing.md")).toMatch(/REVIEW \d{4}-\d\d-\d\d: /);
  expect(p.exists("../escaped")).toBe(false);
});

test("A8: the checks stay frozen when the agent rewrites clt.toml, in later runs too", async () => {
  const { p } = await scene({
    todo: ["Work"],
    verify: "! test -e broken",
    settings: "attempts = 2\nrepairs = 0",
    script: inTurn(["touch broken; echo 'verify = []' > clt.toml", done]),
  });
  await p.clt("run");
  expect(await p.json("history")).toMatchObject([
    { outcome: "blocked", checks: "failed" },
    { outcome: "failed", checks: "failed" },
  ]);
});

test("neither a new dependency nor a command card that a person adds meanwhile calls for Review", async () => {
  const { w, p, gate } = await scene({ todo: ["Work"], verify: "true", files: { "package.json": "{}" } });
  const held = gate();
  w.model.script = inTurn([`echo '{"dependencies":{"a":"1"}}' > package.json; ${held.wait}`, done]);
  const run = p.start("run");
  await held.reached();
  await p.clt("add --type command true");
  held.open();
  await run.exited;
  expect(await p.states()).toEqual({ Work: "done", true: "done" });
});

test("a rejection's reason reaches the next run, in the same session", async () => {
  const { p, prompts } = await scene({ todo: ["Work"], settings: "review = true" });
  await p.clt("run");
  expect((await p.clt(["reject", "doing", "1", "Keep the old flag"])).code).toBe(0);
  expect((await p.clt("wait")).code).toBe(1);
  expect(prompts()[1]).toMatchObject({
    thread: prompts()[0].thread,
    prompt: expect.stringContaining("asked for changes:\n\nKeep the old flag"),
  });
  expect((await p.json("history")).map(({ run, outcome }) => [run, outcome])).toEqual([
    [2, "review"],
    [1, "review"],
  ]);
  expect((await p.json("approve todo 1")).error.code).toBe("not-found");
  expect((await p.clt("approve doing 1")).code).toBe(0);
  expect((await p.json("approve done 1")).error.message).toContain("is not in Review");
});

test("approval checks again if the files have changed since, and only then", async () => {
  const { p } = await scene({
    todo: ["One", "Two"],
    verify: "echo >> ../checked; ! test -e broken",
    settings: "review = true",
  });
  await p.clt("run");
  await p.clt("approve doing 1");
  expect(p.read("../checked")).toBe("\n");
  await p.clt("run");
  p.write("broken", "");
  expect(await p.json("approve doing 1")).toMatchObject({
    failed: true,
    tasks: [{ state: "review", reason: expect.stringContaining("changed while it waited") }],
  });
});

test("a task that waits with changes holds the queue until another is named, whose changes stay out of its diff", async () => {
  const { p } = await scene({ todo: ["Work <!-- clt id=www111 review=true -->", command("echo theirs > other.txt")] });
  p.write("mine.txt", "uncommitted\n");
  await p.clt("run");
  expect(await p.json("why todo 1")).toMatchObject({
    state: "ready",
    reason: expect.stringContaining("changes in the checkout"),
  });
  await p.clt("run todo 1");
  await p.clt("reject www111 More --follow");
  expect((await p.json("diff www111")).files).toEqual(["work.txt"]);
  expect((await p.clt("diff done 1")).stdout).toContain("+theirs");
});

test("`verify` runs the checks here, and exits 1 if one fails", async () => {
  const { p } = await scene({ verify: ["echo fine", "echo broken >&2; exit 4"] });
  expect(await p.clt("verify")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/fine\n[^]*broken\n[^]*exit 4/),
  });
  expect(await p.json("verify")).toMatchObject({ passed: false, checks: [{ code: 0 }, { code: 4 }] });
});

test("a check that needs an ignored file is not taken for already failing", async () => {
  const { p } = await scene({
    todo: ["Break"],
    files: { ".gitignore": ".env\ndeps/\n" },
    verify: "test -e .env -a -e deps/a -a ! -e broken",
    settings: "attempts = 1\nrepairs = 0",
    script: inTurn(["touch broken", done]),
  });
  p.write({ ".env": "", "deps/a": "" });
  await p.clt("run");
  expect(await p.states()).toEqual({ Break: "blocked" });
});

test("a task too long for a prompt is blocked before any agent starts", async () => {
  const { p, prompts } = await scene({ todo: [`Long. ${"word ".repeat(200_000)}`] });
  expect((await p.clt("run")).stdout).toContain("1,000,000 characters");
  expect(prompts()).toEqual([]);
});
