import { readFileSync, rmSync, statSync, symlinkSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadDaemonSettings, loadSettings } from "../../actors/config/settings.ts";
import { world, writeFiles } from "../support/index.ts";

const userConfig = ".config/clt/config.toml";

async function setUp({ user, shared }: { user?: string; shared?: string | Buffer } = {}) {
  const w = await world();
  if (user) writeFiles(w.home, { [userConfig]: user });
  const project = w.project({ files: { "tasks/todo.md": "", ...(shared && { "clt.toml": shared }) } });
  const shown = async (options?: object) => {
    const { settings } = await project.json("agent set", options);
    return Object.fromEntries(settings.map(({ key, value, source }) => [key, [value, source]]));
  };
  return { w, project, shown, userText: () => readFileSync(join(w.home, userConfig), "utf8") };
}

test("the daemon's loaders give the defaults, and follow edits", async () => {
  const { w, project } = await setUp();
  for (const name of ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "CLT_AGENT_STATE_DIR"]) vi.stubEnv(name, "");
  vi.stubEnv("HOME", w.home);
  onTestFinished(() => void vi.unstubAllEnvs());

  expect(loadDaemonSettings({})).toEqual({ settings: { jobs: 12, sweep: 60, retention: 30 }, problem: null });
  expect(loadSettings(project.root, {}).settings).toEqual({
    ...{ workflow: "default", evaluator: null, parkAfter: 90, memoryTokens: 1_000, hours: null, failures: 5 },
    ...{ runner: "local", runners: [], keepBoxes: false },
    ...{ profile: null, profiles: [], fallback: [], fast: null, budget: ["$100", "250M"], dailyBudget: [] },
    ...{ agent: "auto", model: null, effort: "default", access: "sandbox", writable: [], review: false },
    ...{ git: "off", isolation: "worktree", parallel: 1, commitMessage: "{subject}", copy: [], link: [] },
    ...{ worktrees: null, gitTimeout: 600, notify: null },
    ...{ verify: [], setup: [], attempts: 3, repairs: 2, goalTurns: 10, followUps: 5 },
    ...{ stallTimeout: 1800, runTimeout: 0, backoff: 10, recheck: 300 },
  });
  for (const [text, repairs, problem] of [
    ["repairs = 4", 4, null],
    ["repairs = 5", 5, null],
    ["repairs = -1", 5, expect.stringContaining("clt.toml:1")],
    ["repairs = 5", 5, null],
  ]) {
    project.write("clt.toml", text);
    expect(loadSettings(project.root, {})).toMatchObject({ settings: { repairs }, problem });
  }
});

test("each layer beats the one before: user, variables, clt.toml, this project", async () => {
  const { project, shown } = await setUp({
    user: 'attempts = 5\nbackoff = 1\nrun-timeout = "1h"\nrepairs = 7\njobs = 2\n',
    shared: 'run-timeout = "30m"\nrepairs = 1\n',
  });
  await project.clt("agent set repairs 0");
  const env = {
    CLT_AGENT_FAILURE_BACKOFF_SECONDS: "0.5",
    CLT_AGENT_RUN_TIMEOUT_SECONDS: "9",
    CLT_AGENT_MAX_GLOBAL_JOBS: "4",
    CLT_AGENT_POLL_INTERVAL_SECONDS: "15",
  };
  expect(await shown({ env })).toMatchObject({
    "goal-turns": [10, "default"],
    attempts: [5, "user"],
    backoff: [0.5, "environment"],
    recheck: [0.5, "environment"],
    jobs: [4, "environment"],
    sweep: [15, "environment"],
    "run-timeout": [1800, "clt.toml"],
    repairs: [0, "project"],
  });
  expect((await project.clt("agent set", { env })).stdout).toMatch(/^jobs +4 +CLT_AGENT_MAX_GLOBAL_JOBS$/m);
  expect((await project.clt("agent set repairs --unset")).stdout).toBe(
    "Unset repairs for this project. Here it is now 1 (clt.toml).\n",
  );
});

test.each([
  ['# checks\nverfy = ["x"]', /clt\.toml:2: unknown key 'verfy'\.\nDid you mean verify\? Valid keys: review, workflow/],
  ['review = "maybe"', /clt\.toml:1: review cannot be "maybe"\.\nValid values: true or false/],
  ["\n\nrepairs = 1.5", /clt\.toml:3: repairs cannot be 1\.5\.\nValid values: a whole number from 0/],
  ['run-timeout = "1,5h"', /clt\.toml:1: run-timeout cannot be "1,5h"\.\n.*"90s"/],
  ["stall-timeout = inf", /stall-timeout cannot be Infinity/],
  ["verify = [1]", /verify cannot be \[1\]/],
  ["repairs = 1\nverify = npm test", /clt\.toml:2: not valid TOML/],
  ["repairs = 1\nrepairs = 2", /clt\.toml:2: not valid TOML/],
  ['[checks]\nverify = ["x"]', /clt\.toml:1: unknown table \[checks\]/],
  ['access = "full"', /clt\.toml:1: access is each person's own choice.*\n.*clt agent set access/],
  ['writable = ["/"]', /writable is each person's own choice/],
  ["attempts = 99", /attempts is each person's own choice/],
  [Buffer.from("\ufeffrepairs = 1", "utf16le"), /clt\.toml is not UTF-8/],
])("a clt.toml of %j is refused with its line and cause", async (shared, error) => {
  const { project } = await setUp({ shared });
  expect(await project.clt("agent set")).toMatchObject({ code: 1, stderr: expect.stringMatching(error) });
});

test("a bad variable is refused by name", async () => {
  const { project } = await setUp();
  const { error } = await project.json("agent set", { env: { CLT_AGENT_MAX_GLOBAL_JOBS: "many" } });
  expect(error.message).toBe('CLT_AGENT_MAX_GLOBAL_JOBS: jobs cannot be "many".');
});

test("a byte-order mark and CRLF change nothing", async () => {
  const { shown } = await setUp({ shared: '\ufeffverify = [\r\n  "npm test",\r\n]\r\nstall-timeout = "90s"\r\n' });
  expect(await shown()).toMatchObject({ verify: [["npm test"], "clt.toml"], "stall-timeout": [90, "clt.toml"] });
});

test("a bad edit keeps the last good version, across processes, until the file is deleted", async () => {
  const { project } = await setUp({ shared: 'verify = ["npm test"]\n' });
  await project.clt("agent set");
  project.write("clt.toml", 'verify = ["npm test"\n');
  expect(await project.json("agent set verify")).toMatchObject({
    settings: [{ value: ["npm test"] }],
    problem: expect.stringMatching(/clt\.toml:\d: not valid TOML.*last good version/),
  });

  rmSync(project.path("clt.toml"));
  expect(await project.json("agent set verify")).toMatchObject({ settings: [{ value: [] }], problem: null });
  project.write("clt.toml", "verify =");
  expect(await project.json("agent set")).toMatchObject({ error: { code: "settings" } });
});

test("--user edits one line of config.toml, through a link, and keeps the rest", async () => {
  const { w, project, userText } = await setUp();
  const text = '\ufeff# mine\r\nmodel = "a" # fast\r\nwritable = [\r\n  "/x",\r\n]\r\n# the end';
  writeFiles(w.home, { "dotfiles/clt.toml": text, ".config/clt/.keep": "" });
  symlinkSync(join(w.home, "dotfiles/clt.toml"), join(w.home, userConfig));
  for (const change of ["model b", "writable --unset", "stall-timeout 10m"])
    await project.clt(`agent set --user ${change}`);
  expect(userText()).toBe('\ufeff# mine\r\nmodel = "b" # fast\r\n# the end\r\nstall-timeout = 600\r\n');
  expect(lstatSync(join(w.home, userConfig)).isSymbolicLink()).toBe(true);
});

test("--user repairs a bad value, and says when something else still decides", async () => {
  const { project, userText } = await setUp({ user: 'repairs = "lots"\n', shared: "repairs = 1\n" });
  const { stdout } = await project.clt("agent set repairs 4 --user");
  expect(stdout).toBe("Set repairs for all your projects. Here it is still 1 (clt.toml).\n");
  expect(userText()).toBe("repairs = 4\n");
});

test("lists take several values, an empty one, and paths as a shell would", async () => {
  const { w, project, shown } = await setUp({ user: 'model = "big"\n', shared: 'setup = "npm ci"\n' });
  await project.clt(["agent", "set", "verify", "npm test", "npm run lint"]);
  await project.clt(["agent", "set", "setup", ""]);
  await project.clt("agent set writable ~/cache ../out");
  await project.clt("agent set model default");
  expect(await shown()).toMatchObject({
    verify: [["npm test", "npm run lint"], "project"],
    setup: [[], "project"],
    writable: [[join(w.home, "cache"), join(w.home, "out")], "project"],
    model: [null, "project"],
  });
});

test.each([
  ["access everything", 1, "Valid values: sandbox, full."],
  ["acess full", 2, "Did you mean access?"],
  ["jobs 2", 2, "Add --user."],
  ["attempts 1 2", 2, "takes one value"],
  ["attempts 1 --unset", 2, "not both"],
])("agent set %s is refused and changes nothing", async (words, code, error) => {
  const { project, shown } = await setUp();
  expect(await project.clt(`agent set ${words}`)).toMatchObject({ code, stderr: expect.stringContaining(error) });
  expect(new Set(Object.values(await shown()).map(([, source]) => source))).toEqual(new Set(["default"]));
});

test("changes made at once are all kept, and tell the daemon", async () => {
  const { w, project, shown } = await setUp();
  const names = ["attempts", "repairs", "goal-turns", "follow-ups", "backoff", "recheck"];
  await Promise.all(names.map((name, at) => project.clt(`agent set ${name} 7 ${at % 2 ? "--user" : ""}`)));
  const settings = await shown();
  expect(names.map((name) => settings[name][0])).toEqual(names.map(() => 7));
  expect(statSync(join(w.state, "registry.changed")).isFile()).toBe(true);
});
