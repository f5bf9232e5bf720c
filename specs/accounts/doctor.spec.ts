import { readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { installed, standIn } from "../conformance/stand-in.ts";
import { scene } from "../runs/scene.ts";
import { needs, writeFiles } from "../support/index.ts";

beforeEach(() => void (process.platform === "linux" && needs("bwrap", "socat")));

const troubles = (findings) => findings.filter(({ level }) => level !== "ok");
const about = (findings, subject) => findings.filter((finding) => finding.subject === subject);

test("S1, S2: a sound set-up passes, with no model asked, and agents are judged as the daemon sees them", async () => {
  const { w, p } = await scene({
    todo: ["One <!-- clt agent=codex -->", "Two <!-- clt agent=claude -->", "Three <!-- clt agent=copilot -->"],
    verify: "true",
  });
  const findings = await p.json("doctor");
  expect(troubles(findings)).toEqual([]);
  const subjects = [
    "clt on PATH",
    "pty",
    "service",
    "skills",
    "daemon",
    "store",
    "git",
    "project-1",
    ...["codex", "claude", "copilot"].flatMap((agent) => [agent, `${agent} sandbox`]),
  ];
  expect(findings.map(({ subject }) => subject).sort()).toEqual(subjects.sort());
  expect([(await p.clt("doctor")).code, w.model.requests]).toEqual([0, []]);

  const env = {
    CLT_AGENT_CODEX_PATH: "no-codex",
    CLAUDE_CODE_OAUTH_TOKEN: undefined,
    COPILOT_PROVIDER_BASE_URL: undefined,
  };
  await p.start("agent daemon", { env }).printed("The daemon is running");
  const found = troubles(await p.json("doctor"));
  for (const agent of ["codex", "claude", "copilot"]) expect(about(found, agent), agent).toHaveLength(1);
});

test("each fault is named with its fix, none hides another, and the exit code is 1", async () => {
  const { w, p, project } = await scene({
    todo: ["Bad <!-- clt colour=red -->", "Typo <!-- clt agent=cluade -->", "Fine <!-- clt agent=claude -->"],
    env: { ...installed("codex", "claude"), CLAUDE_CODE_OAUTH_TOKEN: undefined },
    verify: "true",
  });
  const [gone, remote] = [project(), project({ verify: "true" })];
  for (const one of [gone, remote]) await one.clt("agent register");
  renameSync(gone.root, `${gone.root}-moved`);
  await w.exec("git", ["clone", "--bare", remote.root, join(w.folder, "remote.git")]);
  remote.git("remote", "add", "origin", join(w.folder, "remote.git"));
  remote.git("push", "-u", "origin", "main");
  await remote.clt("agent git-commit push");
  expect(about(await p.json("doctor"), "project-3 git")).toMatchObject([{ level: "ok" }]);
  expect(remote.git("ls-remote", "origin")).not.toContain("doctor");

  renameSync(join(w.folder, "remote.git"), join(w.folder, "away.git"));
  writeFiles(w.folder, { "old/clt": '#!/bin/sh\n[ $# = 1 ] && echo "clt 0.5.4"\n' });
  const options = { env: { PATH: `${join(w.folder, "old")}:${w.env.PATH}` } };
  const found = troubles(await p.json("doctor", options));
  expect(found.map(({ level, subject, detail, fix }) => `${level} ${subject}: ${detail} ${fix}`)).toEqual(
    [
      /^warn clt on PATH: .*old\/clt is another clt \(clt 0\.5\.4\), and is the one that `clt` runs/,
      /^fail claude: .*not logged in.*claude auth login/,
      /^fail project-1: "Bad" cannot run: .*colour/,
      /^fail project-1: "Typo" cannot run: .*Did you mean claude/,
      /^fail project-2: .* is not there\. .*clt agent unregister project-2/,
      /^fail project-3 git: Its remote cannot be pushed to/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect((await p.clt("doctor", options)).code).toBe(1);
});

test("a damaged store is rebuilt and reported", async () => {
  const { w, p, killDaemon } = await standIn({ verify: "true", env: installed() });
  await p.clt("run");
  await killDaemon();
  writeFileSync(join(w.state, "store/data.mdb"), "not a store");
  expect(troubles(await p.json("doctor"))).toMatchObject([
    { level: "warn", subject: "store", detail: expect.stringContaining("rebuilt") },
  ]);
});

test("--deep runs set-up and checks in a fresh worktree, finds what only the checkout has, and leaves nothing", async () => {
  const { p } = await standIn({
    env: installed(),
    files: { "clt.toml": 'setup = ["touch built"]\nverify = ["test -e built", "cat .env"]\n', ".gitignore": ".env\n" },
  });
  p.write(".env", "");
  expect(troubles(await p.json("doctor --deep"))).toMatchObject([
    { level: "fail", detail: expect.stringContaining("`cat .env` fails there") },
  ]);
  await p.clt("agent set copy .env");
  expect((await p.clt("doctor --deep")).stdout).toMatch(/\$ touch built[^]*`cat .env` passes there[^]*All is well/);
  expect([
    p.git("worktree", "list").split("\n").length,
    p.git("status", "--short"),
    readdirSync(join(p.state(), "worktrees")),
  ]).toEqual([1, "", []]);
});
