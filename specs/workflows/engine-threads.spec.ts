import { expect, test } from "vitest";
import { standIn } from "../conformance/stand-in.ts";
import { command, inTurn, scene } from "../runs/scene.ts";

const asking = (w, p) => w.until(async () => (await p.json("threads"))[0]);

test("a question survives a restart, and its reply reaches the same session", async () => {
  const { w, p, prompts, killDaemon } = await standIn({
    todo: ["Deploy <!-- clt id=ask001 -->"],
    turns: ["QUESTION: Which region?", ["touch deployed", "COMPLETED: Deployed."]],
  });
  await p.clt("agent register");
  w.start("agent daemon");
  expect(await asking(w, p)).toMatchObject({ thread: "ask001-1", state: "parked", question: "Which region?" });
  await killDaemon();
  expect((await p.clt("threads")).stdout).toContain("Which region?");
  expect((await p.clt("threads reply ask001-1 Oslo --follow")).code).toBe(0);
  expect(prompts()[1]).toMatchObject({
    thread: prompts()[0].thread,
    prompt: expect.stringMatching(/region[^]*Oslo/),
  });
  expect(await p.json("history")).toMatchObject([{ run: 1, outcome: "done" }]);
  expect(await p.json("threads")).toEqual([]);
  expect((await p.json("threads show ask001")).posts).toMatchObject([{ text: "Which region?" }, { text: "Oslo" }]);
  expect((await p.json("threads reply ask001-1 Again")).error.message).toContain("has been answered");
});

test("an agent's `clt ask` gets its reply in the same turn, from inside its sandbox and across a restart", async () => {
  const { w, p, prompts, killDaemon } = await scene({
    todo: ["Deploy"],
    script: inTurn(['clt ask "Which region?" --option eu --option us > region', "COMPLETED: Deployed."]),
  });
  const run = p.start("run");
  const { thread, ...rest } = await asking(w, p);
  expect(rest).toMatchObject({ state: "asking", options: ["eu", "us"] });
  await killDaemon();
  await p.clt(["threads", "reply", thread, "eu; $(not run)"]);
  expect((await run.exited).code).toBe(0);
  expect([p.read("region"), prompts().length]).toEqual(["eu; $(not run)\n", 1]);
});

test("an unanswered agent parks, and its session hears the reply", async () => {
  const { p, prompts } = await standIn({
    todo: ["Deploy <!-- clt id=ask001 -->"],
    settings: "park-after = 1",
    turns: [
      ['clt ask "Which region?"', "COMPLETED: Unreached."],
      ["touch deployed", "COMPLETED: Deployed."],
    ],
  });
  await p.clt("run");
  expect(await p.json("threads")).toMatchObject([{ state: "parked" }]);
  expect((await p.clt("threads reply ask001 Oslo --follow")).code).toBe(0);
  expect(prompts()[1]).toMatchObject({ thread: prompts()[0].thread, prompt: expect.stringContaining("Oslo") });
});

test("an unanswered command frees its slot, and is replayed with its answers ready", async () => {
  const script = `echo start >> log
a=$(clt ask --thread plan "First?") && b=$(clt ask --thread plan "Second?") && echo "$a $b" >> log`;
  const { p, project } = await scene({
    git: false,
    todo: [command("sh ask.sh", "id=ask001")],
    files: { "ask.sh": script },
    settings: "jobs = 1\npark-after = 1",
  });
  await p.clt("run");
  expect((await p.json("why ask001")).reason).toContain("First?");
  expect((await p.clt("list")).stdout).toContain("awaits a reply in ask001-plan");
  expect((await p.clt("__complete threads reply a")).stdout).toBe("ask001-plan\tFirst?\n");
  expect((await project({ git: false, todo: [command("true")] }).clt("run")).code).toBe(0);
  await p.clt("threads reply ask001-plan yes --follow");
  expect(await p.json("threads")).toMatchObject([{ thread: "ask001-plan", question: "Second?" }]);
  expect((await p.clt("threads reply ask001-plan no --follow")).code).toBe(0);
  expect(p.lines("log")).toEqual(["start", "start", "start", "yes no"]);
  expect((await p.json("threads show ask001-plan")).posts.map(({ text }) => text)).toEqual([
    "First?",
    "yes",
    "Second?",
    "no",
  ]);
  expect(await p.json("threads list --answered")).toMatchObject([{ state: "answered" }]);
});

test("--no-park keeps the process, and --key keeps the answer for a later run", async () => {
  const { w, p } = await scene({
    git: false,
    todo: [command("sh ask.sh", "id=ask001")],
    files: { "ask.sh": 'clt ask --no-park --key go "Go on at $(date +%N)?" >> log; test -e ok' },
    settings: "park-after = 0",
  });
  const run = p.start("run");
  await asking(w, p);
  await p.clt("threads reply ask001 yes");
  await run.exited;
  p.write("ok", "");
  expect((await p.clt("resume ask001 --follow")).code).toBe(0);
  expect(p.lines("log")).toEqual(["yes", "yes"]);
  expect((await p.json("history")).map(({ processes }) => processes.length)).toEqual([1, 1]);
});

test("only a run asks, and only a person replies", async () => {
  const { p } = await scene({ git: false, todo: [command("clt threads reply ask001 yes 2> out", "id=ask001")] });
  expect((await p.clt("ask Why?")).code).toBe(2);
  await p.clt("run");
  expect(p.read("out")).toContain("not available inside a run");
  expect((await p.json("threads show ../../x")).error.message).toContain("There is no thread");
});

test("a secret in a reply reaches the agent, but not the board", async () => {
  const token = `ghp_${"z".repeat(36)}`;
  const { p, prompts } = await standIn({
    todo: ["Deploy <!-- clt id=ask001 -->"],
    turns: ["QUESTION: Which token?", ["touch deployed", "COMPLETED: Deployed."]],
  });
  await p.clt("run");
  await p.clt(["threads", "reply", "ask001", `Use ${token}`, "--follow"]);
  expect(prompts()[1].prompt).toContain(token);
  expect(p.read("tasks/done.md")).toContain("Use [redacted]");
});
