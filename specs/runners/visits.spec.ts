/** What a person does with a box: a console in it, its display, and keeping it. */
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { clientOf, loggedIn, servesDisplay } from "../console/reach.ts";
import { command } from "../runs/scene.ts";
import { needs, sample, writeFiles } from "../support/index.ts";
import { cltOnTerminal } from "../support/terminal.mjs";
import { kinds } from "./kinds.ts";
import { away, places, sleeper } from "./scene.ts";

const awayOn = (kind, given?) => (needs(...kinds[kind].programs), away(kinds[kind].start, given));

/** In place of an agent: it shows what it was given, and writes what is typed to a file. */
async function withStandIn(kind, script = "", given = {}) {
  const made = await awayOn(kind, {
    settings: 'agent = "codex"\naccess = "full"',
    table: 'env = { CLT_AGENT_CODEX_PATH = "$SPEC_WORLD/tmp/agent" }',
    todo: [],
    ...given,
  });
  const agent = `#!/bin/sh
${script}
test -t 0 && echo "$SPEC_SIDE $TERM $(stty size) [$CODEX_API_KEY$PLAIN] $(cat a.txt deps/made)"
read -r typed; echo "$typed" > a.txt; exit 3`;
  writeFiles(made.w.folder, { "tmp/agent": agent });
  return made;
}

test.for(sample(Object.keys(kinds)))(
  "a console on %s has the terminal, the set-up and the key, and its changes come back",
  async (kind) => {
    const { command: sleep, count } = sleeper();
    const { w, p, rig } = await withStandIn(kind, `trap "" HUP; ${sleep} >/dev/null 2>&1 &`, {
      env: { WORK_KEY: "dummy-console-key", PLAIN: "of-home" },
      files: { ".gitignore": "deps/\n", "clt.toml": 'setup = ["mkdir deps; printf made > deps/made"]\n' },
    });
    await p.clt("auth login work --agent codex --key WORK_KEY");
    p.write("a.txt", "uncommitted,");
    const screen = cltOnTerminal(w, ["console", "--runner", "far", "--profile", "work"], { columns: 100, rows: 30 });
    await screen.shows("Setting up: mkdir deps", "far xterm-256color 30 100 [dummy-console-key] uncommitted,made");
    expect((await w.exec("ps", ["-A", "-ww", "-o", "args="])).stdout).not.toContain("dummy-console-key");
    expect((await w.exec("grep", ["-rlsF", "-D", "skip", "dummy-console-key", w.folder])).stdout).toBe("");
    screen.type("typed\r");
    expect((await screen.exited).code, screen.text()).toBe(3);
    expect([p.read("a.txt"), p.exists("deps"), count(), await places(rig)]).toEqual(["typed\n", false, 0, []]);
    expect(w.daemonPid()).toBeNull();
  },
);

test("the real agent works in a console in a container, whose box can be kept", async () => {
  const { w, p, rig } = await awayOn("docker", {
    settings: 'agent = "codex"',
    script: ({ prompt, results }) =>
      prompt === "Look around" && results.length === 0 ? { run: "echo $SPEC_SIDE > seen" } : { say: "Looked." },
  });
  const screen = cltOnTerminal(w, ["console", "--runner", "far", "--keep"], { columns: 100, rows: 30 });
  await screen.shows(/trust/i);
  await w.until(() => (screen.press("Enter"), /for shortcuts/.test(screen.text())));
  const say = async (text) => (screen.paste(text), await screen.shows(text), screen.press("Enter"));
  await say("Look around");
  await screen.shows("Looked.");
  await say("/quit");
  expect((await screen.exited).code).toBe(0);
  const [{ name, state }] = rig.boxes();
  expect([p.read("seen"), state]).toEqual(["far\n", "exited"]);
  expect(screen.output).toContain(`clt box remove ${name}`);
});

test("a console's box is in use while it lives, and is kept with its changes, and no process, if it dies", async () => {
  const { command: sleep, count } = sleeper();
  const { w, p, rig, killDaemon } = await withStandIn("ssh", `echo precious > work; trap "" HUP; ${sleep} &`);
  const screen = cltOnTerminal(w, ["console", "--runner", "far"]);
  await screen.shows("far xterm");
  const [{ name }] = await places(rig);
  expect((await p.json(`box remove ${name}`)).error.message).toBe(`${name} is in use.`);
  await killDaemon();
  screen.kill();
  await screen.exited;
  await p.clt("run");
  await w.until(() => count() === 0);
  expect(await p.json("box list")).toMatchObject([{ name, state: "kept" }]);
  const found = await w.exec("find", [join(rig.home, ".local/state/clt/boxes", name), "-name", "work"]);
  expect(readFileSync(found.stdout.trim(), "utf8")).toBe("precious\n");
});

test("a console whose set-up fails, or is interrupted, leaves no box and no process", async () => {
  const { command: sleep, count } = sleeper();
  const { w, p, rig } = await withStandIn("ssh", "", { files: { "clt.toml": 'setup = ["exit 4"]' } });
  const screen = cltOnTerminal(w, ["console", "--runner", "far"], { columns: 200 });
  expect((await screen.exited).code).toBe(1);
  expect([screen.text(), await places(rig)]).toEqual([expect.stringContaining("`exit 4` exited with 4"), []]);

  p.write("clt.toml", `setup = ["${sleep}"]`);
  const waiting = cltOnTerminal(w, ["console", "--runner", "far"]);
  await w.until(() => count() === 1);
  waiting.press("Ctrl-C");
  await waiting.exited;
  expect([count(), await places(rig)]).toEqual([0, []]);
});

test.for(sample(Object.keys(kinds)))(
  "a display on %s is reached through the runner, and the box is kept until it is removed",
  async (kind) => {
    const page = "(request, response) => response.end(process.env.SPEC_SIDE + request.url)";
    const { w, p, rig } = await awayOn(kind, {
      settings: `git = "commit"\nkeep-boxes = ${kind === "ssh"}`,
      // From here, nothing could connect to it.
      table: kind === "docker" ? 'network = "none"' : "",
      files: {
        "display.cjs": servesDisplay(page).replace(
          "(request, response) =>",
          '(request, response) => request.url === "/end" ? process.exit() :',
        ),
      },
      todo: [command("node display.cjs; touch work", "id=www111")],
    });
    const [{ ask }] = await Promise.all([
      loggedIn(p, ["--allow-gfx"]),
      p.clt(`run --detach ${kind === "ssh" ? "" : "--keep"}`),
    ]);
    const shown = new URL(await w.until(async () => (await ask("console.display", { task: "www111" })).url));
    const [gfx, ticket] = [clientOf(shown), shown.pathname.replace("vnc.html", "")];
    expect((await gfx.send(`${ticket}a?b`)).body).toBe("far/a?b");
    const socket = gfx.socketTo(`${ticket.slice(1)}flood`);
    expect((await once(socket, "message"))[0]).toHaveLength(0xffff);
    socket.terminate();
    expect((await p.json("box remove www111")).error.hint).toContain("clt stop www111");

    // The end of the run may cut this connection before it is answered.
    await gfx.send(`${ticket}end`).catch(() => {});
    expect((await p.clt("wait www111")).code).toBe(0);
    expect((await gfx.send(ticket)).status).toBe(401);
    const [{ name, ...row }] = await p.json("box list");
    expect(row).toEqual({ run: "www111/1", runner: "far", state: "kept" });
    await w.until(() => !JSON.parse(readFileSync(join(w.state, "boxes", `${name}.json`), "utf8")).owed);
    expect(await places(rig)).toMatchObject([{ name }]);
    expect((await p.clt(`box remove ${name}`)).stdout).toMatch(/removed +www111\/1 +far/);
    expect([await places(rig), existsSync(join(w.state, "boxes", `${name}.json`))]).toEqual([[], false]);
  },
);
