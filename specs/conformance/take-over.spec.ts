import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scene } from "../runs/scene.ts";
import { needs, sample, signal, writeFiles } from "../support/index.ts";
import { cltOnTerminal, restored } from "../support/terminal.mjs";

const task = "Work <!-- clt id=www111 -->";

/** What each shows once it takes a message, and what a person types to leave. */
const manners = {
  codex: { ready: /gpt-6.* ·[^]*for shortcuts/i, leave: "/quit" },
  claude: { ready: /accept edits/i, leave: "/exit" },
  copilot: { ready: /commands/, leave: "/exit" },
};

async function stage({ agent = "codex", settings = "", ...rest } = {}) {
  if (agent !== "codex") needs("bwrap", "socat");
  const made = await scene({ todo: [task], settings: `agent = "${agent}"\nattempts = 1\n${settings}`, ...rest });
  const { w, p, gate } = made;
  const held = gate();
  w.model.script = ({ prompt, results }) => {
    if (prompt.trim() === "Paint it")
      return results.length === 0 ? { run: "echo blue > colour" } : { say: "Painted it." };
    if (prompt.trim() === "Just asking") return { say: "Just answering." };
    if (!prompt.startsWith("# Task")) return { say: "An aside." };
    if (results.length > 0) return { say: "COMPLETED: Done." };
    return { run: prompt.includes("Where things stand") ? "touch finished" : `touch begun; ${held.wait}` };
  };
  /** As if the person had used it in these folders before. */
  const trust = (...folders) => {
    const codex = folders.map((folder) => `[projects.${JSON.stringify(folder)}]\ntrust_level = "trusted"\n`).join("");
    const projects = Object.fromEntries(folders.map((folder) => [folder, { hasTrustDialogAccepted: true }]));
    writeFiles(w.home, {
      ".codex/config.toml": p.read("../.codex/config.toml") + codex,
      ".claude.json": JSON.stringify({ hasCompletedOnboarding: true, projects }),
      ".copilot/config.json": JSON.stringify({ trustedFolders: folders }),
    });
  };
  trust(p.root);
  const open = async (...args) => {
    const screen = cltOnTerminal(w, args, { columns: 100, rows: 30, cwd: p.root });
    await screen.shows(manners[agent].ready);
    const say = async (text) => {
      screen.paste(text);
      await screen.shows(text);
      screen.press("Enter");
    };
    return { screen, say, leave: async () => (await say(manners[agent].leave), screen.exited) };
  };
  return { ...made, held, open };
}

const threads = (w) =>
  new Set(w.model.requests.filter(({ reply }) => reply?.say !== "An aside.").map(({ thread }) => thread));

test.each(sample(["codex", "claude", "copilot"]))(
  "a take-over from %s and the hand-back keep one session, in one run",
  async (agent) => {
    const { w, p, held, open } = await stage({ agent, todo: [task, "Next"] });
    const run = p.start("run --once");
    await held.reached();
    const headless = p.childPid("www111");
    const { screen, say, leave } = await open("attach", "doing", "1");
    expect(signal(headless, 0)).toBe(false);
    expect((await p.json("why www111")).reason).toBe(`You have taken over from ${agent}.`);
    await say("Paint it");
    await screen.shows("Painted it.");
    expect((await leave()).code).toBe(0);
    expect([(await run.exited).code, screen.modes()]).toEqual([0, restored]);
    expect([threads(w).size, p.read("colour"), p.exists("finished")]).toEqual([1, "blue\n", true]);
    expect(w.model.requests.at(-1).prompts.map((prompt) => prompt.slice(0, 6))).toEqual(["# Task", "Paint ", "# Task"]);
    const [{ run: number, outcome, processes, tokens }] = await p.json("history");
    expect([number, outcome, processes.length]).toEqual([1, "done", 3]);
    expect(tokens).toEqual(w.model.used(({ reply }) => reply?.say !== "An aside."));
  },
);

test("if the terminal dies, the session ends up stopped with its work, and a second terminal was refused", async () => {
  const { w, p, held, open } = await stage({ settings: 'git = "commit"' });
  await p.clt("run --detach");
  await held.reached();
  const { screen, say } = await open("attach", "www111");
  await say("Paint it");
  await screen.shows("Painted it.");
  await cltOnTerminal(w, ["attach", "www111"]).shows("is open in another terminal");
  screen.kill("SIGKILL");
  await w.until(async () => (await p.json("why www111")).state === "stopped");
  expect((await p.json("why www111")).reason).toContain("Its terminal went away.");
  expect(w.pids().filter((pid) => pid !== w.daemonPid())).toEqual([]);
  await p.clt("resume www111 --follow");
  expect([threads(w).size, p.git("ls-files", ":!tasks")]).toEqual([1, "begun\ncolour\nfinished"]);
});

test("a session outlasts the daemon, and `clt stop` ends it and gives the terminal back", async () => {
  const { p, held, open, killDaemon } = await stage();
  await p.clt("run --detach");
  await held.reached();
  const { screen, say } = await open("attach", "www111");
  await killDaemon();
  await say("Just asking");
  await screen.shows("Just answering.");
  await p.clt("stop www111");
  await screen.exited;
  expect([screen.modes(), await p.states(), p.exists("finished")]).toEqual([restored, { Work: "stopped" }, false]);
});

test("with --stay a task returns to Review unless its files change, though another task has all the room", async () => {
  const { w, p, held, open, gate } = await stage({ settings: 'git = "commit"\nreview = true', verify: "true" });
  held.open();
  await p.clt("run");
  const other = gate("other");
  await p.clt(["add", "--type", "command", other.wait]);
  await p.clt("run --detach");
  await other.reached();
  const first = await open("attach", "www111", "--stay");
  await first.say("Just asking");
  await first.screen.shows("Just answering.");
  await first.leave();
  expect(await p.json("why www111")).toMatchObject({ state: "review", reason: "Review is on." });
  const second = await open("attach", "www111", "--stay");
  await second.say("Paint it");
  await second.screen.shows("Painted it.");
  await second.leave();
  expect(await p.json("why www111")).toMatchObject({ state: "stopped", reason: "You left its session." });
  expect([(await p.clt("diff www111")).stdout, threads(w).size]).toEqual([expect.stringContaining("+blue"), 1]);
});

test("a finished task's session opens in the checkout, and `clt console` opens a new one in the same sandbox", async () => {
  const { w, p, held, open } = await stage({ env: { ANTHROPIC_API_KEY: "dummy-leftover" } });
  held.open();
  await p.clt("run");
  const old = await open("attach", "done", "1");
  await old.say("Just asking");
  await old.screen.shows("Just answering.");
  await old.leave();
  expect([threads(w).size, await p.states()]).toEqual([1, { Work: "done" }]);

  w.model.script = ({ results, prompt }) =>
    results.length === 0 && prompt === "Look around" ? { run: "env > seen; touch ~/escaped" } : { say: "Looked." };
  await p.clt("agent set runner ssh:unused.invalid");
  const fresh = await open("console");
  expect(fresh.screen.output).toContain("opens on this machine, not on the runner ssh:unused.invalid");
  await fresh.say("Look around");
  await fresh.screen.shows("Looked.");
  expect((await fresh.leave()).code).toBe(0);
  expect([threads(w).size > 1, p.read("seen").includes("dummy-leftover"), existsSync(join(w.home, "escaped"))]).toEqual(
    [true, false, false],
  );
});

test("L8: all that a session prints just before it exits reaches the terminal, and no descriptor of the daemon's reaches it", async () => {
  const { w, p, held } = await stage();
  const script = `case "$1" in resume) ls -l /dev/fd/ > fds; seq 30000;; *) exec "${w.env.CLT_AGENT_CODEX_PATH}" "$@";; esac`;
  writeFiles(w.bin, { wrapped: `#!/bin/sh\n${script}\n` });
  await p.clt("run --detach", { env: { CLT_AGENT_CODEX_PATH: join(w.bin, "wrapped") } });
  await held.reached();
  const screen = cltOnTerminal(w, ["attach", "www111", "--stay"]);
  await screen.exited;
  expect(screen.output.match(/^\d+(?=\r)/gm)).toHaveLength(30_000);
  expect(p.read("fds")).not.toMatch(/data\.mdb|socket:/);
  if (process.platform === "linux")
    expect(readFileSync(`/proc/${w.daemonPid()}/maps`, "utf8")).not.toContain("pty.node");
});

test("with no terminal, or no session, it refuses and stops nothing", async () => {
  const { w, p, held } = await stage({ todo: [task, "Next"] });
  await p.clt("run --detach");
  await held.reached();
  for (const args of ["attach www111", "console"]) expect((await p.clt(args)).stderr).toContain("needs a terminal");
  await cltOnTerminal(w, ["attach", "todo", "1"]).shows("has no session to open");
  expect((await p.states()).Work).toBe("running");
});
