import { expect, test } from "vitest";
import { standIn } from "../conformance/stand-in.ts";
import { inTurn, scene } from "../runs/scene.ts";
import { cltOnTerminal } from "../support/terminal.mjs";
import { sample } from "../support/index.ts";

const ship = (testStep) => `verify = ["true"]

[workflows.ship.steps.implement]
type = "agent"
prompt = "Implement {{title}}."
on = { completed = "test" }

[workflows.ship.steps.test]
type = "command"
run = ${JSON.stringify(testStep)}
on = { passed = "judge", failed = "repair" }

[workflows.ship.steps.repair]
type = "agent"
visits = 3
on = { completed = "test" }

[workflows.ship.steps.judge]
type = "evaluate"
agent = "claude"
on = { passed = "sign-off", failed = "repair" }

[workflows.ship.steps.sign-off]
type = "gate"
message = "Ship {{title}}?"
on = { approved = "@land", rejected = "repair" }
`;

test("implement, failing test, repair, FAIL, repair, PASS, gate, land: a kill inside each step repeats none", async () => {
  const { w, p, gate, killDaemon, prompts } = await scene({ todo: ["Greet <!-- clt id=ship01 workflow=ship -->"] });
  const [implement, repair, revise] = ["implement", "repair", "revise"].map(gate);
  const tests = [1, 2, 3].map((round) => gate(`test${round}`));
  const count = `${w.folder}/tmp/tests`;
  const wait = tests[0].wait.replaceAll("test1", "test$n");
  p.write("clt.toml", ship(`echo x >> ${count}; n=$(wc -l < ${count}); ${wait}; grep hello greeting || exit 7`));
  p.git("add", "clt.toml");
  p.git("commit", "--message", "Add the workflow");
  await p.clt("agent git-commit enable");
  // An evaluator can write no file to say that it has come, so the model holds its answer back.
  const verdicts = ["No full stop.\nFAIL: It lacks a full stop.", "PASS"].map((say) => {
    let open;
    const opened = new Promise((resolve) => (open = resolve));
    const held = { asked: false, open, reached: () => w.until(() => held.asked) };
    return { held, turn: () => ((held.asked = true), opened.then(() => ({ say }))) };
  });
  w.model.script = inTurn(
    [`echo hi > greeting; ${implement.wait}`, "COMPLETED: Wrote it."],
    [`echo hello > greeting; ${repair.wait}`, "COMPLETED: Repaired it."],
    verdicts[0].turn,
    [`echo hello. > greeting; ${revise.wait}`, "COMPLETED: Revised it."],
    verdicts[1].turn,
  );

  const run = p.start("run");
  for (const step of [implement, tests[0], repair, tests[1], verdicts[0].held, revise, tests[2], verdicts[1].held]) {
    await step.reached();
    await killDaemon();
    step.open();
  }
  expect((await run.exited).code).toBe(0);
  // With only a gate to wait at, a daemon on demand would leave by itself.
  await p.start("agent daemon").printed("The daemon is running");
  await killDaemon();
  expect(await p.json("why ship01")).toMatchObject({ state: "review", reason: "Ship Greet?" });

  const hook = gate("hook");
  p.write(".git/hooks/pre-commit", `#!/bin/sh\n${hook.wait}\n`);
  const approval = p.start("approve ship01");
  await hook.reached();
  await killDaemon();
  hook.open();
  expect((await approval.exited).code).toBe(0);

  const [only, ...others] = await p.json("history");
  expect(others).toEqual([]);
  expect(only.processes.map(({ name }) => name.slice(3)).join(" ")).toBe(
    "implement test repair test judge repair test judge _checks",
  );
  expect(p.lines("../../tmp/tests")).toHaveLength(3);
  expect(prompts().map(({ agent }) => agent)).toEqual(["codex", "codex", "claude", "codex", "claude"]);
  const sessions = prompts().map(({ thread }) => thread);
  expect([sessions[1], sessions[3]]).toEqual([sessions[0], sessions[0]]);
  expect(new Set(sessions).size).toBe(3);
  expect(prompts()[1].prompt).toContain("The step test exited with 7");
  expect(prompts()[3].prompt).toContain("It lacks a full stop.");
  expect(p.git("log", "--format=%an")).toBe("CLT Agent\nSam Spec\nSam Spec");
  expect(p.git("show", "HEAD:greeting")).toBe("hello.");
}, 120_000);

test.each(sample(["codex", "claude", "copilot"]))(
  "%s as evaluator reads the change, and can alter nothing",
  async (agent) => {
    const { w, p } = await standIn({
      todo: ["Greet <!-- clt workflow=reviewed -->\n  - It says hello"],
      settings: `evaluator = "${agent}"`,
      turns: [["echo hello > greeting", "COMPLETED: Trust me, it is flawless."]],
      script: inTurn([
        "cat greeting; echo spoilt > greeting; touch new",
        "NEEDS_REVIEW: The tone is a matter of taste.",
      ]),
    });
    await p.clt("run");
    expect(await p.json("why doing 1")).toMatchObject({ state: "review", reason: expect.stringContaining("of taste") });
    expect([p.read("greeting"), p.exists("new")]).toEqual(["hello\n", false]);
    expect(JSON.stringify(w.model.requests.at(-1).results)).toContain("hello");
    expect(w.model.requests[0]).toMatchObject({ agent, prompt: expect.stringContaining("- It says hello") });
    expect(w.model.requests[0].prompt).not.toContain("flawless");
    expect((await p.clt("approve doing 1")).code).toBe(0);
    expect(await p.states()).toEqual({ Greet: "done" });
  },
);

test("`reviewed` sends FAIL back to the generator, and leaves the last word to a person", async () => {
  const work = ["echo more >> file", "COMPLETED: Did it."];
  const { p, prompts } = await standIn({
    settings: "repairs = 1",
    verify: "true",
    turns: [work, "FAIL: Too short.", work, "FAIL: Still too short."],
  });
  await p.clt(["run", "--workflow", "reviewed", "--prompt", "Write more"]);
  expect(await p.json("why doing 1")).toMatchObject({ title: "Write more", state: "review" });
  expect((await p.json("why doing 1")).reason).toContain("Still too short.");
  expect(prompts()).toHaveLength(4);
  expect(prompts()[2]).toMatchObject({ thread: prompts()[0].thread, prompt: expect.stringContaining("Too short.") });
});

test("an evaluator that gives no verdict passes nothing", async () => {
  const { p } = await standIn({
    todo: ["Greet <!-- clt workflow=reviewed -->"],
    turns: [["touch file", "COMPLETED: Did it."], "It would PASS, I suppose."],
  });
  await p.clt("run");
  expect(await p.states()).toEqual({ Greet: "review" });
});

test("an agent's own result and its cap on tokens are routed like any other", async () => {
  const { p } = await scene({
    todo: ["Sort <!-- clt workflow=triage -->"],
    files: {
      "clt.toml": `[workflows.triage.steps.sort]
type = "agent"
on = { completed = "@land", hard = "dig" }

[workflows.triage.steps.dig]
type = "agent"
tokens = 1
on = { completed = "@land", tokens = "give-up" }

[workflows.triage.steps.give-up]
type = "command"
run = "touch gave-up"
on = { passed = "@land", failed = "@block" }
`,
    },
    script: inTurn("RESULT: hard\nCOMPLETED: Sorted.", ["sleep 30", "COMPLETED: Unreached."]),
  });
  await p.clt("run");
  expect([await p.states(), p.exists("gave-up")]).toEqual([{ Sort: "done" }, true]);
});

test("a task that edits a workflow's prompt or script waits for a person", async () => {
  const { p } = await standIn({
    todo: ["Tidy"],
    files: {
      "clt.toml": `[workflows.w.steps]
ask = { type = "agent", prompt-file = "ask.md", on = { completed = "ship" } }
ship = { type = "command", run = "sh ship.sh", on = { passed = "@land", failed = "@block" } }`,
      "ask.md": "Be careful.",
      "ship.sh": "true",
    },
    settings: 'git = "commit"',
    turns: [["echo Hurry > ask.md; echo false > ship.sh", "COMPLETED: Tidied."]],
  });
  await p.clt("run");
  expect(await p.json("why doing 1")).toMatchObject({
    state: "review",
    reason: expect.stringContaining("ask.md, ship.sh"),
  });
});

test("work that has to be repaired after its gate needs approval again", async () => {
  const { p } = await standIn({
    todo: ["Greet <!-- clt id=gate01 workflow=w -->"],
    files: {
      "clt.toml": `verify = ["test -e fixed"]
[workflows.w.steps]
work = { type = "agent", on = { completed = "ask" } }
ask = { type = "gate", on = { approved = "@land" } }`,
    },
    turns: [
      ["touch made", "COMPLETED: Made it."],
      ["touch fixed", "COMPLETED: Fixed it."],
    ],
  });
  await p.clt("run");
  await p.clt("approve gate01");
  expect(await p.json("why gate01")).toMatchObject({
    state: "review",
    reason: expect.stringContaining("repaired after"),
  });
  expect((await p.clt("approve gate01")).code).toBe(0);
});

test("resume hands a task to another agent than the one that `run` named", async () => {
  const { p, prompts } = await scene({
    todo: ["Work <!-- clt id=work01 -->"],
    script: inTurn("BLOCKED: Too hard.", ["touch made", "COMPLETED: Made it."]),
  });
  await p.clt("run --agent codex --model gpt-5.5");
  expect((await p.clt("resume work01 --agent claude --follow")).code).toBe(0);
  expect(prompts().map(({ agent }) => agent)).toEqual(["codex", "claude"]);
  expect(prompts()[1].body.model).not.toBe("gpt-5.5");
});

const deploying = (middle) => ({
  "clt.toml": `[workflows.w.steps]
work = { type = "agent", on = { completed = "${middle ? "middle" : "deploy"}" } }
${middle ? `middle = ${middle}` : ""}
deploy = { type = "command", run = "sh deploy.sh", on = { passed = "@land", failed = "@block" } }`,
  "deploy.sh": "echo deployed >> ../log",
});
const working = "Work <!-- clt id=work01 workflow=w -->";

test("a script that the agent changed runs only once a person has let it, and they are asked once", async () => {
  const { p } = await standIn({
    todo: [working],
    files: deploying(),
    turns: [["echo 'echo changed >> ../log' > deploy.sh", "COMPLETED: Did it."]],
  });
  await p.clt("run");
  expect([(await p.json("why work01")).reason, p.lines("../log")]).toEqual([expect.stringContaining("deploy.sh"), []]);
  expect((await p.clt("approve work01")).code).toBe(0);
  expect(p.lines("../log")).toEqual(["changed"]);
});

test("a person who approves what the evaluator left to them stands in for it, and skips no step", async () => {
  const { p } = await standIn({
    todo: [working],
    files: deploying('{ type = "evaluate", on = { passed = "deploy", failed = "@block" } }'),
    turns: [["touch made", "COMPLETED: Did it."], "NEEDS_REVIEW: A matter of taste."],
  });
  await p.clt("run");
  expect((await p.json("why work01")).reason).toContain("goes on to the step deploy");
  expect((await p.clt("approve work01")).code).toBe(0);
  expect(p.lines("../log")).toEqual(["deployed"]);
});

test("a take-over that changes nothing repeats no step", async () => {
  const { w, p, prompts } = await scene({
    todo: [working],
    files: {
      "clt.toml": `[workflows.w.steps]
work = { type = "agent", on = { completed = "publish" } }
publish = { type = "command", run = "echo published >> ../log", on = { passed = "wait", failed = "@block" } }
wait = { type = "poll", run = "test -e ../ready", every = "1h", on = { passed = "@land" } }`,
    },
    script: inTurn(["touch made", "COMPLETED: Did it."]),
  });
  // In front of a person, this Codex leaves at once.
  p.write(`${w.bin}/brief`, `#!/bin/sh\n[ -t 0 ] && exit 0\nexec "${w.env.CLT_AGENT_CODEX_PATH}" "$@"\n`);
  const env = { CLT_AGENT_CODEX_PATH: `${w.bin}/brief` };
  await p.start("run", { env }).printed("polls");
  p.write("../ready", "");
  await cltOnTerminal(w, ["attach", "work01"], { env }).exited;
  await w.until(async () => (await p.states()).Work === "done");
  expect([p.lines("../log"), prompts().length]).toEqual([["published"], 1]);
});
