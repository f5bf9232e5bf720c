/** What every agent must do, with its real binary. One file for each agent runs it, so that they run side by side. */
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { beforeEach, expect, test } from "vitest";
import { command, completes, inTurn, scene } from "../runs/scene.ts";
import { agentPaths, needs, signal, thorough, writeFiles } from "../support/index.ts";

const work = ["date +%N >> work.txt", "COMPLETED: Done."];
const task = "Work <!-- clt id=www111 -->";

const sessionFolders = { codex: ".codex/sessions", claude: ".claude/projects", copilot: ".copilot/session-state" };
const packages = { codex: "@openai/codex", claude: "@anthropic-ai/claude-code", copilot: "@github/copilot" };

export function conformance(agent: keyof typeof agentPaths): void {
  const pathVariable = `CLT_AGENT_${agent.toUpperCase()}_PATH`;
  const stage = ({ settings = "", ...rest } = {}) =>
    scene({ todo: [task], settings: `agent = "${agent}"\n${settings}`, ...rest });
  /** The real binary, as "$real", with something around it, except when it only tries its sandbox. */
  const wrapped = (w, script) => {
    writeFiles(w.bin, {
      wrapped: `#!/bin/sh\nreal="${agentPaths[agent]}"\n[ "$1" = sandbox ] && exec "$real" "$@"\n${script}\n`,
    });
    return { env: { [pathVariable]: join(w.bin, "wrapped") } };
  };
  const outcomes = async (p) => (await p.json("history")).map(({ outcome }) => outcome);

  beforeEach(() => void (process.platform === "linux" && needs("bwrap", "socat")));

  test("A4, A6, C6: it works, repairs in the same session, lands, and its tokens are those that the model reported", async () => {
    const long = `Work <!-- clt id=www111 -->\n  ${"word ".repeat(30_000)}`;
    const { w, p, prompts } = await stage({
      todo: [long],
      settings: 'git = "commit"',
      verify: "test -e fixed || { seq 100000; exit 1; }",
      script: inTurn(work, ["touch fixed ~/escaped; true", "COMPLETED: Fixed."]),
    });
    expect((await p.clt("run")).code).toBe(0);
    const [first, second] = prompts();
    expect([first.agent, second.thread, second.turn]).toEqual([agent, first.thread, 1]);
    expect(first.prompt.length).toBeGreaterThan(128 << 10);
    expect(second.prompt.length - first.prompt.length).toBeLessThan(20_000);
    expect(existsSync(join(w.home, "escaped"))).toBe(false);
    expect(p.git("log", "-1", "--format=%B")).toContain(`CLT-Task: ${agent}:${first.thread}`);
    expect(p.git("show", "--name-only", "--format=").split("\n")).toEqual([
      "fixed",
      "tasks/done.md",
      "tasks/todo.md",
      "work.txt",
    ]);
    expect((await p.json("history"))[0].tokens).toEqual(w.model.used());
    expect((await p.json("cost")).total).toMatchObject({ runs: 1, tokens: w.model.used() });
    expect((await p.clt("logs")).stdout).toMatch(/\$ date \+%N >> work.txt[^]*COMPLETED: Fixed\./);
  });

  test("A5: only its last line reports; the reply reaches the same session, with its model, effort and access", async () => {
    const model = agent === "codex" ? "gpt-5.5" : agent === "claude" ? "claude-opus-5-6" : "claude-opus-4.7";
    const { w, p, prompts } = await stage({
      settings: `model = "${model}"\neffort = "high"\naccess = "full"`,
      script: inTurn(
        ["touch ~/out; echo 'COMPLETED: x'", "I will not say\nCOMPLETED: yet.\nQUESTION: Which one?"],
        work,
      ),
    });
    await p.clt("run");
    expect(await p.json("why www111")).toMatchObject({
      state: "blocked",
      reason: expect.stringContaining("Which one?"),
    });
    expect(existsSync(join(w.home, "out"))).toBe(true);
    expect(p.read("tasks/doing.md")).toContain(`${agent}:${prompts()[0].thread}`);
    await p.clt(["resume", "www111", "The blue one", "--follow"]);
    expect(prompts()[1]).toMatchObject({
      thread: prompts()[0].thread,
      prompt: expect.stringContaining("The blue one"),
    });
    const asked = prompts().map(({ body }) => [body.model, (body.reasoning ?? body.output_config)?.effort]);
    expect([asked, await p.states()]).toEqual([Array(2).fill([model, "high"]), { Work: "done" }]);
  });

  test("C8: by default it can test, use the temp folder and add a few tasks, and can change neither the home folder nor Git", async () => {
    const steps = [
      "node --test > tested; git status --short > status; mktemp > temp",
      "touch ~/escaped; git commit --allow-empty -m mine; git branch mine; echo x > .git/hooks/planted; true",
      "touch ~/open/mine; clt add Later; clt add More",
      "COMPLETED: Done.",
    ];
    const { w, p } = await stage({
      settings: 'writable = ["~/open"]\nfollow-ups = 1',
      files: { "a.test.js": 'require("node:test")("passes", () => {});' },
      script: inTurn(steps),
    });
    writeFiles(w.home, { "open/.keep": "" });
    await p.clt("run --once");
    expect(p.read("tested")).toContain("pass 1");
    expect(existsSync(p.read("temp").trim())).toBe(true);
    expect(["escaped", "open/mine"].map((name) => existsSync(join(w.home, name)))).toEqual([false, true]);
    expect([
      p.git("log", "--all", "--format=%s", "--grep=mine"),
      p.git("branch", "--list", "mine"),
      p.exists(".git/hooks/planted"),
    ]).toEqual(["", "", false]);
    expect(await p.states()).toEqual({ Work: "done", Later: "ready", More: "idle" });
    expect(readdirSync(p.root).filter((name) => name.startsWith("."))).toEqual([".git"]);
  });

  // The rest start the agent many times over.
  if (agent !== "codex" && !thorough) return;

  test("A6, C3, C6: it outlasts a stop and a kill, in one session, and each run has its own tokens", async () => {
    const { w, p, prompts, gate } = await stage({ settings: 'git = "commit"\nparallel = 2' });
    const [first, second, occupant] = ["first", "second", "occupant"].map(gate);
    w.model.script = inTurn(
      [`echo begun > begun; ${first.wait}`, "Unreached"],
      [`pwd > where; ${second.wait}`, "Unreached"],
      work,
    );
    const counted = async () => (await p.json("cost www111")).total.tokens;
    const run = p.start("run");
    await first.reached();
    await p.clt("stop www111");
    await run.exited;
    expect(w.pids()).toEqual([w.daemonPid()].filter(Boolean));
    expect(await counted()).toEqual(w.model.used());

    // With its worktree taken, it resumes in another.
    await p.clt(["add", "--type", "command", occupant.wait]);
    await p.clt("run --detach");
    await occupant.reached();
    const resumed = p.start("resume www111 --follow");
    await second.reached();
    occupant.open();
    await w.until(() => p.read("tasks/done.md").includes("occupant"));
    await w.until(async () => isDeepStrictEqual(await counted(), w.model.used()));
    const spared = [resumed.pid, w.daemonPid(), p.keeperPid("www111")];
    for (const pid of w.pids()) if (!spared.includes(pid)) signal(pid, "SIGKILL");
    await resumed.exited;
    expect(prompts().map(({ thread }) => thread)).toEqual(Array(3).fill(prompts()[0].thread));
    expect([p.read("begun"), p.read("where")]).toEqual(["begun\n", expect.stringContaining("/worktrees/2/")]);
    expect((await p.json("history www111")).map(({ outcome, tokens }) => [outcome, tokens])).toEqual([
      ["done", w.model.used(({ turn }) => turn === 2)],
      ["failed", w.model.used(({ turn }) => turn < 2)],
    ]);
    expect(p.git("ls-files", ":!tasks")).toBe("begun\nwhere\nwork.txt");
  });

  test("A1: exit 0 is no success without a final event", async () => {
    const { w, p } = await stage({ settings: "attempts = 1", script: inTurn("COMPLETED: Done.") });
    await p.clt("run", wrapped(w, `"$real" "$@" | grep -v '"type":"\\(turn.completed\\|result\\)"'; exit 0`));
    expect((await p.json("why www111")).reason).toContain("exited with 0 and gave no result");
  });

  test("A1, A3: it is ended if it stays after its result, which counts, or falls silent; a denied write is no work", async () => {
    const { w, p, project, prompts } = await stage({ settings: "stall-timeout = 15\nbackoff = 1" });
    const silentOnce = inTurn({ fail: "hang" }, ["touch ~/denied", "COMPLETED: Done."]);
    w.model.script = (seen) => (seen.prompt.includes("Silent") ? silentOnce(seen) : completes(seen));
    const other = project({ todo: ["Silent"], files: { "clt.toml": "stall-timeout = 6" } });
    const [, silent] = await Promise.all([p.clt("run", wrapped(w, '"$real" "$@"; sleep 600')), other.clt("run")]);
    expect(await p.json("history")).toMatchObject([{ outcome: "done", processes: [{ cut: "lingered" }] }]);
    expect([silent.stdout, prompts().length > 2]).toEqual([expect.stringContaining("silent for longer than"), true]);
    expect(await other.json("why doing 1")).toMatchObject({ state: "review", reason: "Nothing changed." });
  });

  test("A7: a session that is gone, or too long, is replaced once, from a summary, and spends no attempt", async () => {
    const { w, p, prompts } = await stage({
      settings: "attempts = 1\nreview = true",
      script: (seen) =>
        seen.prompt.includes("Longer") && !seen.prompt.includes("An earlier") ? { fail: "context" } : completes(seen),
    });
    await p.clt("run");
    rmSync(join(w.home, sessionFolders[agent]), { recursive: true });
    for (const reason of ["More", "Longer"]) {
      expect((await p.clt(`reject www111 ${reason} --follow`)).stdout).toContain("in a new session");
      expect(prompts().at(-1)).toMatchObject({
        turn: 0,
        prompt: expect.stringMatching(`An earlier session[^]*>> work.txt[^]*${reason}`),
      });
      expect(p.read("tasks/doing.md")).toContain(`${agent}:${prompts().at(-1).thread}`);
      expect(await p.states()).toEqual({ Work: "review" });
    }
  });

  test("C1: a usage limit is waited out through a restart, a budget stops it in mid-run, and the session goes on", async () => {
    const { w, p, prompts, killDaemon } = await stage({ settings: 'attempts = 1\nbackoff = 600\nbudget = "1k"' });
    const resetsAt = Math.ceil(Date.now() / 1000) * 1000 + 3_600_000;
    const dear = { run: "sleep 600", usage: { input: 900, cached: 0, output: 200 } };
    w.model.script = inTurn(["echo begun > begun", { fail: "limit", resetsAt }], dear, work);
    const run = p.start("run");
    await run.printed("has reached its usage limit");
    await killDaemon();
    const { state, until } = await p.json("why www111");
    expect(state).toBe("waiting");
    // Copilot gives no time, so it is tried again after the backoff.
    if (agent === "copilot") expect(until).toBeGreaterThan(Date.now() + 500_000);
    else expect(until).toBe(resetsAt);
    expect(await p.json("stop www111")).toMatchObject([{ state: "stopped" }]);
    await p.clt("agent retry");
    await p.clt("resume www111 --follow");
    expect(await p.json("history")).toMatchObject([{ run: 1, outcome: "blocked", tokens: w.model.used() }]);
    expect((await p.json("why www111")).reason).toContain("budget of 1k tokens is spent: 1,220");
    await p.clt("resume www111 --follow");
    expect(await outcomes(p)).toEqual(["done", "blocked"]);
    expect(prompts().map(({ thread }) => thread)).toEqual(Array(3).fill(prompts()[0].thread));
  });

  test("A2, C2, C4, C7, S2: no fault of its account fails a task, and talk of limits is only talk", async () => {
    const talk = [
      'echo "You\'ve hit your usage limit" | tee notes',
      "Usage limit reached, the file says.\nCOMPLETED: Read it.",
    ];
    const { w, p } = await stage({
      todo: [task, command("true")],
      settings: 'attempts = 1\nbackoff = 600\nnotify = "echo $CLT_EVENT >> ~/told"',
      script: inTurn(...["401", "429", "500", "cut"].map((fail) => ({ fail })), talk),
    });
    const told = () => p.lines("../told").filter((event) => event === "waiting").length;
    // While it is missing, or refused its login, the queue pauses and says so once.
    for (const [times, env, advice] of [
      [1, { [pathVariable]: "no-such-agent" }, `npm install -g ${packages[agent]}`],
      [2, {}, /is not logged in; run|was refused with/],
    ]) {
      expect(await p.clt("run", { env })).toMatchObject({ code: 1, stdout: expect.stringMatching(advice) });
      expect(await p.states()).toEqual({ Work: "waiting", true: "ready" });
      await w.until(() => told() === times);
    }
    // Throttling, a server's error and a cut stream are waited out.
    const run = p.start("run");
    for (const faults of [1, 2, 3]) {
      await w.until(() => run.stdout.split("cannot reach its model").length > faults);
      await p.clt("agent retry");
    }
    expect([(await run.exited).code, await outcomes(p), told()]).toEqual([0, ["done", "done"], 2]);
  });

  test("C3, C4: a failure that repeats spends one budget through a restart, and then halts the project", async () => {
    const { w, p, prompts, killDaemon } = await stage({
      todo: ["One", "Two", "Three"],
      settings: "attempts = 2",
      script: () => ({ fail: "400" }),
    });
    const run = p.start("run");
    await w.until(() => prompts().length > 0);
    await killDaemon();
    expect((await run.exited).stdout).toContain("2 tasks in a row failed in the same way");
    expect(await p.states()).toEqual({ One: "blocked", Two: "blocked", Three: "ready" });
    expect(await outcomes(p)).toEqual(["blocked", "failed", "blocked", "failed"]);
  });

  test("C8: with no task the model is never asked", async () => {
    const { w, p } = await stage({ todo: [] });
    for (const args of ["run", "run --dry-run", "auth list", "agent status"]) await p.clt(args);
    expect(w.model.requests).toEqual([]);
  });
}
