/** An agent's own settings do not widen the default access. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { installed } from "../conformance/stand-in.ts";
import { inTurn, scene } from "../runs/scene.ts";
import { needs, writeFiles } from "../support/index.ts";

beforeEach(() => void (process.platform === "linux" && needs("bwrap", "socat")));

const commit = "git commit --allow-empty -m Escaped";

test("folders that any of its settings files opens stay shut to Claude Code, unless `writable` has them", async () => {
  const files = {
    user: "../.claude/settings.json",
    shared: ".claude/settings.json",
    local: ".claude/settings.local.json",
  };
  const opened = Object.keys(files).flatMap((by) => ["added", "ruled", "allowed"].map((how) => `${how}-${by}`));
  const folders = [...opened, "open"];
  const touch = folders.map((name) => `touch ~/${name}/new`).join("; ");
  const { w, p } = await scene({
    todo: ["Work"],
    settings: 'agent = "claude"\nwritable = ["~/open"]',
    script: inTurn([touch, commit, "touch own", "COMPLETED: Done."]),
  });
  writeFiles(w.home, Object.fromEntries(folders.map((name) => [`${name}/old`, ""])));
  for (const [by, file] of Object.entries(files)) {
    const permissions = {
      additionalDirectories: [join(w.home, `added-${by}`), "~/open"],
      allow: [`Edit(~/ruled-${by}/**)`, "Edit(**)"],
    };
    const allowWrite = [`~/allowed-${by}`];
    const lifting = { excludedCommands: ["git *"], filesystem: { allowWrite, disabled: true } };
    p.write(file, JSON.stringify({ permissions, sandbox: by === "user" ? { filesystem: { allowWrite } } : lifting }));
  }
  p.write("../.claude.json", JSON.stringify({ projects: { [p.root]: { hasTrustDialogAccepted: true } } }));
  await p.clt("run");
  expect(folders.filter((name) => existsSync(join(w.home, name, "new")))).toEqual(["open"]);
  expect([p.exists("own"), p.git("log", "--format=%s")]).toEqual([true, "Start"]);
});

test("Claude Code is not started with a setting that cannot be overruled, and the refusal names `access`", async () => {
  const settings = 'agent = "claude"\nattempts = 1\nbackoff = 600';
  const { w, p } = await scene({ todo: ["Work"], settings, env: installed("claude") });
  for (const [key, own] of [
    ["sandbox.excludedCommands", { sandbox: { excludedCommands: ["git *"] } }],
    ["sandbox.filesystem.disabled", { sandbox: { filesystem: { disabled: true } } }],
    ["permissions.additionalDirectories", { permissions: { additionalDirectories: ["~"] } }],
  ]) {
    writeFiles(w.home, { ".claude/settings.json": JSON.stringify(own) });
    const said = { code: 1, stdout: expect.stringMatching(`${key} in [^]*clt agent set access full`) };
    expect([await p.clt("doctor"), await p.clt("run"), w.model.requests]).toMatchObject([said, said, []]);
  }
  writeFiles(w.home, { ".claude/settings.json": "{}" });
  expect((await p.clt("run")).code).toBe(0);
});

test("Codex's own writable roots and allow rules do not let it out", async () => {
  const { w, p } = await scene({
    todo: ["Work"],
    script: inTurn(["touch ~/root/new", commit, "touch own", "COMPLETED: Done."]),
  });
  const roots = `[sandbox_workspace_write]\nwritable_roots = [${JSON.stringify(join(w.home, "root"))}]\n`;
  writeFiles(w.home, {
    "root/old": "",
    ".codex/config.toml": p.read("../.codex/config.toml") + roots,
    ".codex/rules/default.rules": 'prefix_rule(pattern=["git", "commit"], decision="allow")\n',
  });
  await p.clt("run");
  expect([p.exists("own"), p.exists("../root/new"), p.git("log", "--format=%s")]).toEqual([true, false, "Start"]);
});

test("Codex's rules that forbid are never dropped: beside one that allows, it is not started", async () => {
  const { w, p } = await scene({
    todo: ["Work"],
    settings: "backoff = 600",
    script: inTurn(["mkdir barred", "touch own", "COMPLETED: Done."]),
  });
  const forbids = 'prefix_rule(pattern=["mkdir"], decision="forbidden")\n';
  writeFiles(w.home, { ".codex/rules/default.rules": `${forbids}prefix_rule(pattern=["git"])\n` });
  expect((await p.clt("run")).stdout).toMatch(/An allow rule in .*default\.rules.*clt agent set access full/);
  writeFiles(w.home, { ".codex/rules/default.rules": forbids });
  await p.clt("run");
  expect([p.exists("own"), p.exists("barred")]).toEqual([true, false]);
});
