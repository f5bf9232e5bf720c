/** What goes to a box and what comes back. It is the same for every transport, so these use one. */
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { boardFiles, command, inTurn } from "../runs/scene.ts";
import { needs, sample, writeFiles } from "../support/index.ts";
import { sshdPath, startSshd } from "./rigs/sshd.mjs";
import { atGate, away, filesOf, held, shellAgent, withLogin } from "./scene.ts";

beforeEach(() => needs(sshdPath, "ssh"));

const done = "echo COMPLETED: Done.";

const holding = (folder, text) =>
  execFileSync("sh", ["-c", 'grep -rlF -- "$1" "$0" || true', folder, text], { encoding: "utf8" });

test.each(sample(["codex", "claude", "copilot"]))(
  "the session of %s goes out and comes home, and its tokens count",
  async (agent) => {
    const turn = (word) => [`echo ${word} >> work.txt`, "COMPLETED: Done."];
    const { w, p, prompts } = await away(startSshd, {
      settings: `git = "commit"\nreview = true\nagent = "${agent}"`,
      script: inTurn(turn("home"), turn("far"), turn("home again")),
    });
    await p.clt("agent set runner local");
    await p.clt("run");
    for (const runner of ["far", "local"]) {
      await p.clt(`agent set runner ${runner}`);
      await p.clt("reject www111 Again --follow");
    }
    expect(prompts().map(({ thread, turn }) => [thread, turn])).toEqual(
      [0, 1, 2].map((at) => [prompts()[0].thread, at]),
    );
    expect((await p.clt("diff www111")).stdout).toContain("+home\n+far\n+home again\n");
    expect((await p.clt("logs www111 --run 2")).stdout).toContain(`${agent}, on far`);
    expect((await p.json("cost")).total.tokens).toEqual(w.model.used());
  },
);

test("nothing of the environment travels, and no ignored file", async () => {
  const { p } = await away(startSshd, {
    env: { DEPLOY_TOKEN: "secret-of-home", PLAIN: "of-home" },
    table: 'env = { GREETING = "hello $SPEC_SIDE, $$5" }',
    files: { ".gitignore": ".env\n", "clt.toml": 'copy = [".env"]\n' },
    todo: [command("env > seen; ls -A >> seen; git log --oneline | wc -l > commits")],
  });
  p.write(".env", "PASSWORD=hunter2");
  p.git("commit", "--allow-empty", "--message", "Second");
  expect((await p.clt("run")).code).toBe(0);
  expect(p.read("seen")).not.toMatch(/of-home|^\.env$/m);
  expect(p.read("seen")).toContain("GREETING=hello far, $5\n");
  expect(p.read("commits").trim()).toBe("1");
});

test("a profile's key travels, on no command line and to no disk", async () => {
  const key = "sk-ant-dummy-travels-0123456789";
  const answer = held({ say: "BLOCKED: Enough." });
  const { w, p, rig } = await away(startSshd, { env: { WORK_KEY: key }, script: answer.step });
  await p.clt("auth login work --agent claude --key WORK_KEY");
  await p.clt("agent set profile work");
  await p.clt("run --detach");
  await answer.reached;
  expect(w.model.requests[0].headers["x-api-key"]).toBe(key);
  expect(execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" })).not.toContain(key);
  expect(holding(join(rig.home, ".local"), key) + holding(w.state, key)).toBe("");
  answer.open();
  await p.clt("wait www111");
});

test("a profile's login travels, comes home renewed, and is not left in a box that is kept", async () => {
  const login = (token) => JSON.stringify({ OPENAI_API_KEY: token });
  const renew = 'sed -i s/first-login/renewed-login/ "$CODEX_HOME/auth.json"; exit 1';
  const { w, p, rig } = await withLogin(startSshd, login("first-login"), renew, "attempts = 1");
  await p.clt("run");
  expect(readFileSync(join(w.state, "profiles/work/home/auth.json"), "utf8")).toBe(login("renewed-login"));
  expect(rig.boxes()).toHaveLength(2);
  expect(holding(join(rig.home, ".local"), 'OPENAI_API_KEY":"')).toBe("");
});

test("with Git off, the checkout travels as it stands, only the task's changes come back, and the rest is kept aside", async () => {
  const changes = "rm gone.txt; mkdir gone.txt tasks; echo x > gone.txt/in; echo planted >> tasks/todo.md";
  const nested = "git init -q inner; echo precious > inner/file";
  const { p, gate } = await away(startSshd, {
    settings: shellAgent(
      `cat a.txt new.txt > copy.txt; ${atGate}; ${changes}; ${nested}; echo x > .env; git add -f .env; ${done}`,
    ),
    files: { "a.txt": "committed\n", "b.txt": "b\n", "gone.txt": "x\n", ".gitignore": ".env\n" },
    verify: "grep -q edited copy.txt",
  });
  const second = gate();
  p.write({ "a.txt": "edited\n", "new.txt": "new\n", ".env": "mine\n" });
  const running = p.clt("run");
  await second.reached();
  p.write("b.txt", "meanwhile\n");
  second.open();
  expect((await running).code).toBe(0);
  expect(["copy.txt", "b.txt", "gone.txt/in", ".env"].map(p.read)).toEqual([
    "edited\nnew\n",
    "meanwhile\n",
    "x\n",
    "mine\n",
  ]);
  expect(p.read("tasks/todo.md")).not.toContain("planted");
  expect(p.git("diff", "--cached", "--name-only")).toBe("");
  expect(await p.json("why www111")).toMatchObject({
    state: "review",
    reason: expect.stringMatching(
      /Its changes to .env are not in the checkout.*Its changes under inner are not in the/,
    ),
  });
  expect(readFileSync(join(p.state(), "runs/www111/1/stranded/inner/file"), "utf8")).toBe("precious\n");
});

test("with Git off, a file that both changed stays the person's, and the work is kept on a ref", async () => {
  const { p, gate } = await away(startSshd, {
    settings: shellAgent(`echo theirs > a.txt; echo other > b.txt; ${atGate}; ${done}`),
    files: { "a.txt": "committed\n" },
  });
  const [end, running] = [gate(), p.clt("run")];
  await end.reached();
  p.write("a.txt", "mine\n");
  end.open();
  await running;
  const { state, reason } = await p.json("why www111");
  expect([state, p.read("a.txt"), p.exists("b.txt")]).toEqual(["blocked", "mine\n", false]);
  expect(p.git("show", `${/refs\/clt\/work\/[^`]+/.exec(reason)[0]}:b.txt`)).toBe("other");
});

test("when the tip has moved it is checked again there, and a check that failed before is known to have", async () => {
  const { p, rig, gate } = await away(startSshd, {
    settings: `git = "commit"\nrepairs = 0\n${shellAgent(`touch work; ${atGate}; ${done}`)}`,
    verify: 'ls >> "$HOME/checked"; echo . >> "$HOME/checked"; test ! -e broken',
  });
  const [end, running] = [gate(), p.clt("run --once")];
  await end.reached();
  p.write("broken", "");
  p.git("add", "broken");
  p.git("commit", "--message", "Break it");
  end.open();
  await running;
  const rounds = readFileSync(join(rig.home, "checked"), "utf8").replaceAll(/clt.toml\n|tasks\n/g, "");
  expect(rounds).toBe("work\n.\nbroken\nwork\n.\nbroken\n.\n");
  expect(await p.json("why www111")).toMatchObject({
    state: "review",
    reason: expect.stringContaining("already failing"),
  });
});

// The file systems of macOS refuse such a name.
test.skipIf(process.platform === "darwin").for([
  ["with Git off", ""],
  ["in place", 'git = "commit"\nisolation = "inplace"'],
  ["in a worktree", 'git = "commit"'],
])("names that are not UTF-8 come home as they are, %s", async ([, settings]) => {
  const { p } = await away(startSshd, {
    settings,
    files: {
      "odd.sh": Buffer.from("echo new > n\xe9w; echo more >> caf\xe9; rm caf\xe8; touch \xc3\xa9\xff", "latin1"),
    },
    todo: [command("sh odd.sh", "id=www111")],
  });
  const latin = (name) => Buffer.from(p.path(name), "latin1");
  for (const name of ["café", "cafè"]) writeFileSync(latin(name), "old\n");
  p.git("add", ".");
  p.git("commit", "--message", "Odd names");
  expect(await p.json("run")).toMatchObject({ tasks: [{ state: "done" }] });
  const names = readdirSync(p.root, "latin1").filter((name) => !/^(\.git|tasks|odd\.sh)$/.test(name));
  expect(names.sort()).toEqual(["café", "néw", "\xc3\xa9\xff"]);
  expect(["café", "néw"].map((name) => readFileSync(latin(name), "utf8"))).toEqual(["old\nmore\n", "new\n"]);
  if (settings === "") return;
  expect([p.git("status", "--porcelain"), filesOf(p).length]).toEqual(["", 4]);

  expect((await p.clt("revert www111")).code).toBe(0);
  expect(p.git("diff", "--name-only", "HEAD~2", "HEAD", "--", ":!tasks")).toBe("");
  expect([p.git("status", "--porcelain"), readFileSync(latin("cafè"), "utf8")]).toEqual(["", "old\n"]);
});

test.skipIf(process.platform === "darwin")(
  "such a name inside another repository stays in its box, which is kept",
  async () => {
    const { p, rig } = await away(startSshd, {
      files: { "odd.sh": Buffer.from("git init -q inner; echo precious > inner/caf\xe9", "latin1") },
      todo: [command("sh odd.sh", "id=www111")],
    });
    await p.clt("run");
    expect((await p.json("why www111")).reason).toMatch(/is not UTF-8.*Its box is kept until/);
    expect(holding(join(rig.home, ".local"), "precious")).toContain("/inner/caf");
  },
);

test("a project in a subfolder gets the commit it would at home, by the ignore rules and filters here", async () => {
  const { w } = await away(startSshd);
  const board = boardFiles({ todo: [command("touch a.swp junk; echo quiet > a.loud")] });
  const files = Object.fromEntries(Object.entries(board).map(([path, text]) => [`it's é/${path}`, text]));
  const p = w.project({ git: true, files: { ...files, ".gitattributes": "*.loud filter=loud\n" } });
  p.write({ ".git/info/exclude": "junk\n", [join(w.home, ".config/git/ignore")]: "*.swp\n" });
  p.git("config", "filter.loud.clean", "tr a-z A-Z");
  expect((await p.clt("run --local", { cwd: p.path("it's é") })).code).toBe(0);
  expect(p.git("ls-files")).not.toMatch(/junk|swp/);
  expect(p.git("show", "HEAD:it's é/a.loud")).toBe("QUIET");
});

test("in a template, ~ is the home there; and its evaluator can see the change, whatever a person did between", async () => {
  const { w, p, rig } = await away(startSshd, {
    settings: 'agent = "mine"\nbackoff = 0.05\n[agents.mine]\ncommand = ["~/mine"]\nwritable = ["~/.mine"]',
    todo: ["Work <!-- clt id=www111 workflow=reviewed -->"],
  });
  const mine = `#!/bin/sh
diffs=$(grep '^    git diff')
if [ -n "$diffs" ]; then echo "$diffs" | sh -e && echo PASS; exit; fi
echo more >> work
if mkdir ~/.mine/asked; then echo "QUESTION: Sure?"; else test -e ~/.mine/asked && echo "COMPLETED: Done."; fi`;
  writeFiles(rig.home, { mine });
  await p.clt("run");
  await p.clt("agent set runner local");
  writeFiles(w.home, { mine });
  p.write("between", "");
  await p.clt("resume www111 --follow");
  await p.clt("agent set runner far");
  p.write("later", "");
  expect((await p.clt("resume www111 --follow")).code).toBe(0);
  expect(await p.states()).toEqual({ Work: "done" });
});

test("a check that cannot be run there does not have the command run again", async () => {
  const { w, p, gate } = await away(startSshd, { verify: "true", todo: [] });
  const [end, config] = [gate(), join(w.home, ".config/clt/config.toml")];
  const text = readFileSync(config, "utf8");
  await p.clt(["add", "--type", "command", `echo ran >> work; ${end.wait}`]);
  const running = p.clt("run");
  await end.reached();
  p.write(config, text.replace("[runners.far]", "[runners.renamed]"));
  end.open();
  expect((await running).stdout).toContain("There is no runner 'far'");
  p.write(config, text);
  expect((await p.clt("resume doing 1 --follow")).code).toBe(0);
  expect(p.read("work")).toBe("ran\n");
});

test("a tree that would write into .git is refused", async () => {
  const git = `#!/bin/sh
if [ "$(echo "$*" | grep -c write-tree)" = 1 ]; then
  blob=$(echo x | /usr/bin/git hash-object -w --stdin)
  printf '100644 blob %s\\t.git\\n' "$blob" | /usr/bin/git mktree
else exec /usr/bin/git "$@"; fi`;
  const { p, rig } = await away(startSshd, {
    table: 'env = { PATH = "$HOME/odd:$PATH" }',
    todo: [command("touch work", "id=www111")],
  });
  writeFiles(rig.home, { "odd/git": git });
  await p.clt("run");
  expect(await p.json("why www111")).toMatchObject({
    state: "blocked",
    reason: expect.stringContaining("is not sound"),
  });
  expect([p.git("rev-list", "--count", "HEAD"), p.git("fsck", "--no-dangling")]).toEqual(["1", ""]);
});

test("a step may name a runner that the person has allowed, and the checks follow its agent", async () => {
  const side = 'echo "${SPEC_SIDE:-home}"';
  const workflow = `verify = ['test "$SPEC_SIDE" = far']
[workflows.split.steps]
build = { type = "agent", runner = "far", on = { completed = "ship" } }
ship = { type = "command", run = '${side} > shipped', on = { passed = "@land", failed = "@block" } }
`;
  const { p } = await away(startSshd, {
    files: { "clt.toml": workflow },
    todo: ["Work <!-- clt id=www111 workflow=split -->"],
    settings: `git = "commit"\n${shellAgent(`${side} > built; ${done}`)}`,
  });
  await p.clt("agent set runner local");
  expect((await p.json("add Other --runner far")).error.message).toContain("clt agent set runners far");
  expect((await p.clt("validate")).stdout).toContain("may not use the runner far");
  await p.clt("run");
  expect((await p.json("why www111")).reason).toContain("may not use the runner far");
  await p.clt("agent set runners far");
  expect((await p.clt("resume www111 --follow")).code).toBe(0);
  expect([p.read("built"), p.read("shipped"), filesOf(p)]).toEqual(["far\n", "home\n", ["built", "shipped"]]);
});

test("a card cannot take its task out of the box", async () => {
  const { w, p } = await away(startSshd, { todo: [command("touch ~/escaped", "id=www111 runner=local")] });
  await p.clt("run");
  expect((await p.json("why www111")).reason).toContain("may not use the runner local");
  expect(existsSync(join(w.home, "escaped"))).toBe(false);
});

test.each([
  ["a set-up that fails", { files: { "clt.toml": 'setup = ["exit 3"]' } }, "The set-up command `exit 3` exited with 3"],
  ["no Node", { table: 'node = "no-such-node"' }, "`no-such-node` does not start there"],
  ["no agent", { table: 'env = { CLT_AGENT_CODEX_PATH = "/no/codex" }' }, "On the runner far: /no/codex was not found"],
  ["no login", { script: () => ({ fail: "401" }) }, "Log in there, or choose a profile"],
  ["no repository", { git: false, settings: "" }, "A runner needs a Git repository"],
])("%s blocks the task with the cause, and pauses no account", async (_, given, cause) => {
  const { p } = await away(startSshd, given);
  await p.clt("run");
  expect(await p.json("why www111")).toMatchObject({ state: "blocked", reason: expect.stringContaining(cause) });
  expect(await p.json("history")).toHaveLength(1);
});
