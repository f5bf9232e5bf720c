import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { digestOf } from "../../actors/state/paths.ts";
import { installed } from "../conformance/stand-in.ts";
import { cltPath, world, writeFiles } from "../support/index.ts";
import { cltOnTerminal } from "../support/terminal.mjs";

const original = "---\nname: git-commit\n---\nMove the card with `clt done doing 1`, then commit.\n";
const [commit, task] = [".agents/skills/git-commit/SKILL.md", ".claude/skills/task/SKILL.md"];

async function home(files = {}) {
  const w = await world();
  writeFiles(w.home, files);
  const read = (path: string) => readFileSync(join(w.home, path), "utf8");
  const did = async (args: string) =>
    Object.fromEntries((await w.json(`skills ${args}`)).map((one) => [one.path.slice(w.home.length + 1), one.did]));
  return { w, read, did, has: (path: string) => existsSync(join(w.home, path)) };
}

test("it installs for all three agents, keeps every other byte, repeats harmlessly and takes itself out", async () => {
  const before = {
    ".codex/config.toml": '# Mine\r\nmodel   = "x" # why\r\n\r\n[mcp_servers.other]\r\ncommand = "other"\r\n',
    ".claude.json": '{\n\t"big": 12345678901234567890,\n\t"mcpServers": { "other": {"command":"other"} }\n}',
    ".copilot/mcp-config.json": '\ufeff// Mine\n{ "mcpServers": { "other": { "command": "other" } } }\n',
  };
  const { read, did, has } = await home(before);
  const first = await did("install");
  expect(Object.values(first)).toEqual(Array(9).fill("installed"));
  for (const [path, text] of Object.entries(before)) {
    const now = read(path);
    const at = [...text].findIndex((character, index) => character !== now[index]);
    expect(at < 0 ? now.startsWith(text) : now.endsWith(text.slice(at))).toBe(true);
    expect(now).toContain(JSON.stringify(cltPath));
  }
  expect(Object.values(await did("install"))).toEqual(Array(9).fill("nothing"));
  expect(Object.values(await did("uninstall"))).toEqual(Array(9).fill("removed"));
  expect(has(".claude/skills/task")).toBe(false);
  for (const [path, text] of Object.entries(before))
    expect(read(path).replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
});

test("with nobody to ask, what is not clt's is kept; --force replaces it and keeps a copy", async () => {
  const stray = ".codex/skills/git-commit/SKILL.md";
  const servers = '{"mcpServers":{"clt":{"url":"http://127.0.0.1:1"}}}';
  const { w, read, did } = await home({
    [commit]: original,
    [stray]: original,
    [task]: "Mine",
    ".claude.json": servers,
  });
  const { code, stdout } = await w.clt("skills install");
  expect([code, read(commit), read(task), read(".claude.json")]).toEqual([1, original, "Mine", servers]);
  expect(stdout).toMatch(/kept: the original clt's[^]*clt skills install --force/);
  expect(await did("install --force")).toMatchObject({ [commit]: "replaced", [stray]: "replaced", [task]: "replaced" });
  expect([read(`${commit}.bak`), read(`${task}.bak`), read(".claude.json.bak")]).toEqual([original, "Mine", servers]);
  expect(read(commit)).toContain("CLT_RUN");
  expect(JSON.parse(read(".claude.json")).mcpServers.clt).toEqual({
    type: "stdio",
    command: process.execPath,
    args: [cltPath, "mcp"],
  });
});

test("on a terminal it offers to replace each, and does as it is told", async () => {
  const { w, read } = await home({ [commit]: original, [task]: "Mine" });
  const session = cltOnTerminal(w, ["skills", "install"], { columns: 200 });
  await session.until(() => session.output.includes("tells agents to move cards and commit"));
  session.pty.write("y\r");
  await session.until(() => session.output.includes("has been edited"));
  session.pty.write("\r");
  expect((await session.exited).code).toBe(0);
  expect([read(`${commit}.bak`), read(task)]).toEqual([original, "Mine"]);
  expect(read(commit)).toContain("CLT_RUN");
});

test("its own older files are updated unasked, but not once they have been edited", async () => {
  const older = `Old\n\n<!-- Written by \`clt skills install\` (${digestOf("Old\n")}). -->\n`;
  const moved =
    '[mcp_servers.clt]\ncommand = "/gone/node"\nargs = ["/gone/clt.js", "mcp", "--read-only"]\nenabled = false\n';
  const { read, did } = await home({ [commit]: older, [task]: `${older}Mine\n`, ".codex/config.toml": moved });
  expect(await did("install")).toMatchObject({ [commit]: "updated", [task]: "kept", ".codex/config.toml": "updated" });
  expect(read(".codex/config.toml")).toBe(
    moved.replace("/gone/node", process.execPath).replace("/gone/clt.js", cltPath),
  );
  expect(await did("uninstall")).toMatchObject({ [commit]: "removed", [task]: "kept" });
});

test("settings that cannot be read or edited are named and left alone, and the rest is installed", async () => {
  const files = { ".claude.json": '{\n"a": ', ".codex/config.toml": "mcp_servers = { a = { command = 'a' } }\n" };
  const { w, read, has } = await home({ ...files, ".copilot/mcp-config.json": "[]" });
  const { code, stdout } = await w.clt("skills install --force");
  expect(code).toBe(1);
  expect(stdout).toContain(".claude.json:2: not valid JSON");
  expect(stdout).toContain("config.toml has its MCP servers in a form that clt cannot edit");
  expect(stdout).toContain("mcp-config.json does not hold an object");
  for (const [path, text] of Object.entries(files)) expect(read(path)).toBe(text);
  expect(has(task)).toBe(true);
});

test("--agent and --no-mcp narrow it, and a moved config folder is followed", async () => {
  const { w, did, has } = await home();
  expect(Object.keys(await did("install --agent copilot --no-mcp"))).toHaveLength(3);
  await w.clt("skills install --agent claude", { env: { CLAUDE_CONFIG_DIR: join(w.home, "cc") } });
  expect(["cc/skills/task/SKILL.md", "cc/.claude.json", ".claude"].map(has)).toEqual([true, true, false]);
});

test("doctor says what is installed, and warns of the original's skills, a project's too", async () => {
  // A folder of its own shows that an agent is there, and doctor need not start it.
  const w = await world({ env: installed() });
  writeFiles(w.home, { ".claude/.keep": "", ".copilot/.keep": "" });
  const findings = async () => (await w.json("doctor")).filter(({ subject }) => subject === "skills");
  expect(await findings()).toMatchObject([{ level: "ok", detail: expect.stringContaining("Not installed.") }]);
  await w.clt("skills install");
  expect(await findings()).toMatchObject([{ level: "ok", detail: expect.stringContaining("codex, claude, copilot") }]);
  writeFiles(w.home, { [commit]: original });
  w.project({ git: true, files: { ".claude/skills/git-commit/SKILL.md": original } });
  expect(await findings()).toMatchObject([
    { level: "warn", fix: expect.stringContaining("offers to replace it") },
    { level: "warn", fix: "Remove it from the project." },
  ]);
});
