import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, beforeAll, expect, test } from "vitest";
import { lockAddon } from "../../scripts/build/lock-addon.mjs";
import { needs, world } from "../support/index.ts";

const folder = mkdtempSync(join(tmpdir(), "clt-"));
const outfile = join(folder, "fixture.cjs");
afterAll(() => rmSync(folder, { recursive: true }));
beforeAll(() =>
  build({
    entryPoints: [join(import.meta.dirname, "progress-fixture.ts")],
    outfile,
    bundle: true,
    platform: "node",
    external: ["lmdb", "node-pty", "terminal-kit", "bufferutil", "utf-8-validate"],
    define: { CLT_VERSION: '"0.0.0"', CLT_BUILD: '"specs"' },
    plugins: [lockAddon],
  }),
);

async function setUp() {
  const w = await world();
  symlinkSync(outfile, join(w.home, "fixture.cjs"));
  const start = (...args: string[]) => w.spawn(process.execPath, [outfile, "init", ...args]);
  const onTerminal = async (env = {}) => {
    const script =
      "zmodload zsh/zpty; zpty clt node fixture.cjs init; zpty -r clt seen '*the end*'; print -rn -- $seen";
    return (await w.exec("zsh", ["-fc", script], { env })).stdout.replaceAll("\r\n", "\n");
  };
  return { w, start, onTerminal };
}

test("a pipe gets plain lines and raw bytes, and no status line", async () => {
  const { start } = await setUp();
  expect(await start().exited).toMatchObject({ code: 1, stdout: "one done\n\x1b[1mraw\nthe end\n" });
});

test("--json prints progress only if the view asks, and keeps the exit code", async () => {
  const { start } = await setUp();
  expect(await start("--json").exited).toMatchObject({ code: 1, stdout: '{"failed":true}\n' });
  expect((await start("--json", "--follow").exited).stdout).toBe('{"step":"one\\u001b[2J"}\n{"failed":true}\n');
});

test("T3: a terminal gets our colours and status line, and no one else's escapes", async () => {
  needs("zsh");
  const { onTerminal } = await setUp();
  const status = "\x1b[?7lworking\x1b[?7h\r\x1b[K";
  expect(await onTerminal()).toBe(`${status}\x1b[32mone\x1b[0m done\n${status}raw\nthe end`);
  expect(await onTerminal({ NO_COLOR: "1" })).toBe(`${status}one done\n${status}raw\nthe end`);
  expect(await onTerminal({ TERM: "dumb" })).toBe("one done\nraw\nthe end");
});

test.each(["SIGINT", "SIGTERM"])("the first %s lets the operation wind up, then exits 130", async (signal) => {
  const running = (await setUp()).start("patient");
  await running.printed("one done");
  running.kill(signal);
  expect(await running.exited).toMatchObject({ code: 130, stdout: expect.stringMatching(/interrupt done[^]*the end/) });
});

test("a second Ctrl-C does not wait", async () => {
  const running = (await setUp()).start("stubborn");
  await running.printed("one done");
  running.kill("SIGINT");
  await running.printed("interrupt done");
  running.kill("SIGINT");
  expect(await running.exited).toMatchObject({ code: 130, stdout: expect.not.stringContaining("the end") });
});

test("endless progress ends quietly with its reader, and claims no success", async () => {
  const { w } = await setUp();
  const piped = await w.exec("bash", ["-o", "pipefail", "-c", "node fixture.cjs init endless | head -1"]);
  expect(piped).toMatchObject({ code: 141, stdout: "one done\n", stderr: "" });
});
