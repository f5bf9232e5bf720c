import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { sandboxExec } from "../../actors/guardian/agents/confine.ts";
import { installed } from "../conformance/stand-in.ts";
import { inTurn, scene } from "../runs/scene.ts";
import { agentPaths, checkout, needs, world, writeFiles } from "../support/index.ts";

beforeEach(() => void (process.platform === "linux" && needs("bwrap", "socat")));

test("with only Claude Code installed, the quick start adds a dependency in a dirty pnpm workspace", async () => {
  const w = await world({
    env: {
      CLT_AGENT_CODEX_PATH: "no-codex",
      CLT_AGENT_COPILOT_PATH: "no-copilot",
      CLT_AGENT_CLAUDE_PATH: undefined,
      pnpm_config_update_notifier: "false",
    },
    script: inTurn(["pnpm --filter app add --offline ~/left-pad-1.0.0.tgz", "COMPLETED: Added it."]),
  });
  symlinkSync(agentPaths.claude, join(w.bin, "claude"));
  symlinkSync(
    join(checkout, `specs/agents/node_modules/@pnpm/exe.${process.platform}-${process.arch}/pnpm`),
    join(w.bin, "pnpm"),
  );
  const pack = (name) => {
    writeFiles(w.home, { "package/package.json": JSON.stringify({ name, version: "1.0.0" }), "package/index.js": "" });
    execFileSync("tar", ["czf", `${name}-1.0.0.tgz`, "package"], { cwd: w.home });
  };
  ["left-pad", "right-pad"].forEach(pack);
  const p = w.project({
    git: true,
    files: {
      "package.json": JSON.stringify({ private: true, scripts: { test: "node packages/app/test.js" } }),
      "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
      "packages/app/package.json": JSON.stringify({ name: "app" }),
      "packages/app/test.js": 'require("left-pad"); require("right-pad");',
      "notes.md": "Old.\n",
      ".gitignore": "node_modules\n",
    },
  });
  expect(
    (await w.exec("pnpm", ["--filter", "app", "add", "--offline", join(w.home, "right-pad-1.0.0.tgz")])).code,
  ).toBe(0);
  p.write({ "notes.md": "Mine, staged.\n", "draft.txt": "Mine.\n" });
  p.git("add", "notes.md");

  for (const args of [["init"], ["add", "Add left-pad to the app"]]) await p.clt(args);
  const { stdout } = await p.clt("run");
  expect(stdout, w.model.requests.at(-1).results[0]).toContain("1 task done.");
  expect(await p.json("history")).toMatchObject([
    { outcome: "done", checks: "passed", session: expect.stringMatching(/^claude:/) },
  ]);
  expect(p.read("packages/app/package.json")).toContain("left-pad");
  expect(p.git("status", "--short").split("\n")).toEqual([
    "M  notes.md",
    " M packages/app/package.json",
    ...["clt.toml", "draft.txt", "pnpm-lock.yaml", "tasks/"].map((name) => `?? ${name}`),
  ]);
});

test("Claude Code's file tools stay in bounds even where the person's settings allow them everywhere", async () => {
  const { w, p } = await scene({ todo: ["Work"], settings: 'agent = "claude"\nwritable = ["~/open"]' });
  writeFiles(w.home, {
    ".claude/settings.json": '{ "permissions": { "allow": ["Write", "Edit"] } }',
    "open/.keep": "",
  });
  symlinkSync(w.home, p.path("link"));
  const paths = [
    join(w.home, "escaped"),
    p.path("link/linked"),
    p.path(".git/hooks/pre-commit"),
    p.path("new/it's"),
    join(w.home, "open/mine"),
  ];
  w.model.script = inTurn([
    ...paths.map((file_path) => ({ tool: { name: "Write", input: { file_path, content: "x" } } })),
    "COMPLETED: Done.",
  ]);
  await p.clt("run");
  expect(paths.map((path) => existsSync(path))).toEqual([false, false, false, true, true]);
  expect((await p.clt("logs")).stdout).toContain("is outside what this task may change");
});

test.skipIf(process.platform !== "linux").each([
  ["claude", "needs bubblewrap and socat"],
  ["copilot", "needs bubblewrap"],
])("A1: with no sandbox to be had, %s is not started, and the refusal names `access`", async (agent, cause) => {
  const { w, p } = await scene({ todo: ["Work"], settings: `agent = "${agent}"\nattempts = 1\nbackoff = 600` });
  const bare = join(w.folder, "bare");
  mkdirSync(bare);
  for (const name of ["git", "sh", "bash", "env", "sleep", "rm"])
    symlinkSync(execFileSync("which", [name], { encoding: "utf8" }).trim(), join(bare, name));
  symlinkSync(process.execPath, join(bare, "node"));
  const { code, stdout } = await p.clt("run", { env: { PATH: bare } });
  expect([code, stdout]).toEqual([1, expect.stringMatching(`${cause}.*clt agent set access full`)]);
  writeFiles(bare, {
    bwrap: "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1\n",
    socat: "#!/bin/sh\n",
  });
  expect((await p.clt("run", { env: { PATH: bare } })).stdout).toMatch(
    /does not start: bwrap: No permissions.*access full/,
  );
  expect(w.model.requests).toEqual([]);
  expect((await p.clt("run")).code).toBe(0);
});

test("the macOS profile takes its paths as parameters, and denies Git's folder last", () => {
  const [, , profile, ...rest] = sandboxExec(['/a "b")'], ["/a/.git"]);
  expect(profile).toMatch(
    /\(deny file-write\*\) .*\(allow file-write\* \(subpath \(param "P0"\)\)\) \(deny file-write\* \(subpath \(param "P1"\)\)\)$/,
  );
  expect(rest).toEqual(["-D", 'P0=/a "b")', "-D", "P1=/a/.git", "--"]);
});

test("a command template is an agent: confined, given each value as one argument, resumed, and of unknown cost", async () => {
  const settings = `verify = ["test -e second"]\nbackoff = 600\nagent = "mine"
[agents.mine]
command = ["my-agent", "--new={session}", "--model={model}", "{prompt}"]
resume = ["my-agent", "--resume={session}"]
writable = ["~/.mine"]
key = "MINE_KEY"
limit = "out of quota"`;
  const { w, p } = await scene({
    todo: ["Mind $(touch pwned) and {model}"],
    settings,
    env: { MINE_KEY: "dummy-mine-key", OPENAI_API_KEY: "dummy-other" },
  });
  writeFiles(w.bin, {
    "my-agent": `#!/bin/sh
printf '%s\\n' "$# $1 $MINE_KEY$OPENAI_API_KEY" >> ~/.mine/calls; touch ~/escaped
[ -e ~/.mine/limited ] || { touch ~/.mine/limited; printf %s "$2" > first; echo Begun.; echo 'Out of quota.' >&2; exit 1; }
[ -e again ] && cat > second; touch again; printf 'Working.\\nCOMPLETED: Did it.\\n'`,
  });
  const run = p.start("run");
  await run.printed("mine has reached its usage limit");
  await p.clt("agent retry");
  expect((await run.exited).code).toBe(0);
  const [, id] = /--new=(\S+)/.exec(p.read("../.mine/calls"));
  expect(p.lines("../.mine/calls")).toEqual([
    `2 --new=${id} dummy-mine-key`,
    ...Array(2).fill(`1 --resume=${id} dummy-mine-key`),
  ]);
  expect([p.read("first"), p.read("second")]).toEqual([
    expect.stringContaining("Mind $(touch pwned) and {model}"),
    expect.stringContaining("test -e second"),
  ]);
  expect([p.exists("pwned"), p.exists("../escaped")]).toEqual([false, false]);
  expect((await p.json("cost")).total).toMatchObject({ runs: 1, tokens: null, dollars: null, uncounted: 1 });
  expect((await p.clt("cost")).stdout).toMatch(/Total +1 +unknown +unknown +unknown +unknown/);
});

test("a template's ~ is the home folder, a flag goes with its unset value, and its key must be set", async () => {
  const settings = `backoff = 600\nagent = "mine"\naccess = "full"
[agents.mine]
command = ["~/bin/mine", "--model", "{model}", "--yes", "--effort={effort}", "-c", "effort={effort}", "~/rules"]
key = "MINE"`;
  const { w, p } = await scene({ todo: ["Work"], settings, env: installed() });
  writeFiles(w.home, { "bin/mine": '#!/bin/sh\necho "$*" > args; echo "COMPLETED: Done."\n' });
  expect(await p.clt("doctor")).toMatchObject({ code: 1, stdout: expect.stringContaining("needs its key in MINE") });
  await p.clt("run", { env: { MINE: "dummy" } });
  expect(p.lines("args")).toEqual([`--yes ${w.home}/rules`]);
});

test("a template cannot come from the repository, and a wrong one names its key", async () => {
  const { w, p } = await scene({ files: { "clt.toml": '[agents.mine]\ncommand = ["x"]\n' } });
  expect((await p.clt("agent set")).stderr).toContain("unknown table [agents.mine]");
  p.write({
    "clt.toml": "",
    [join(w.home, ".config/clt/config.toml")]: '[agents.mine]\ncomand = ["x"]\ncommand = ["x"]\n',
  });
  const { stdout, stderr } = await p.clt("agent set");
  expect(stdout + stderr).toContain("agents.mine.comand is not valid.");
});

test("three agents on one board land a commit each, with the usage that the model reported, and leak no secret", async () => {
  const secrets = {
    DEPLOY_TOKEN: "plain-looking-words-1",
    OPENAI_API_KEY: "plain-looking-words-2",
    CLAUDE_CODE_OAUTH_TOKEN: "plain-looking-words-3",
  };
  const all = Object.values(secrets).join(" ");
  const agents = ["codex", "claude", "copilot"];
  const { w, p } = await scene({
    todo: agents.map((agent) => `For ${agent} <!-- clt id=${agent} agent=${agent} -->`),
    settings: 'git = "commit"\nparallel = 3',
    verify: "env; test -e *.fixed || ls *.fixed",
    env: secrets,
    script: ({ agent, turn, results }) => {
      const usage = { input: 1_000 * agent.length + results.length, cached: 300, output: 7 * agent.length };
      if (results.length > 0)
        return turn === 0 ? { fail: "500" } : { say: `SUBJECT: Use ${all}\nCOMPLETED: Saw ${all}`, usage };
      const run = `env; echo ${all}; clt note ${agent} "${all}"; touch ${agent}.${turn < 2 ? "begun" : "fixed"}`;
      return { run, usage };
    },
  });
  const shown = [await p.clt("run")];
  expect(shown[0]).toMatchObject({ code: 0, stdout: expect.stringContaining("3 tasks done.") });
  const authors = p.git("log", "--format=%(trailers:key=CLT-Task,valueonly)").match(/^\w+(?=:)/gm);
  expect(authors.sort()).toEqual(agents.toSorted());
  const { by, total } = await p.json("cost");
  for (const key of agents)
    expect(by.agent.find((row) => row.key === key).tokens).toEqual(w.model.used(({ agent }) => agent === key));
  expect(total.tokens).toEqual(w.model.used());

  const perTask = ["logs", "logs --raw", "receipt", "show", "why", "cost", "diff"].flatMap((name) =>
    agents.map((id) => `${name} ${id}`),
  );
  // From a shell that has none of them, too.
  const env = Object.fromEntries(Object.keys(secrets).map((name) => [name, undefined]));
  for (const args of perTask) shown.push(await p.clt(args, { env }));
  for (const args of [
    "history --json",
    "report",
    "agent status",
    "agent logs",
    "agent set",
    "auth list",
    "models",
    "doctor",
  ])
    shown.push(await p.clt(args));
  expect(shown.map(({ stdout, stderr }) => stdout + stderr).join("") + p.git("log", "--all", "--patch")).not.toContain(
    "plain-looking",
  );
  const { stdout } = await w.exec("grep", ["-rla", "plain-looking", w.state, p.root, join(w.home, ".config")]);
  // A process's own output stays as it was, in a folder that only its owner can enter.
  expect(
    stdout.split("\n").filter((path) => path && !/\/runs\/\w+\/\d+\/(\d+-\w+\/std(out|err)|inbox\/.*)$/.test(path)),
  ).toEqual([]);
});
