import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { command, scene } from "../runs/scene.ts";
import { onTerminal } from "../support/terminal.mjs";
import { opened, readable } from "./session.ts";

test("Tab shows the projects, where keys register, switch and remove one", async () => {
  const { p, project, board } = await opened({ todo: ["One", "Two"], doing: ["Busy"] });
  await project({ todo: ["Other"] }).clt("agent register");
  expect(board.text()).not.toContain("Agent:");
  board.press("Tab");
  await board.shows(
    /\d\d:\d\d · daemon stopped/,
    /▌\* project-1 +\+ +IDLE +2 +1 +0 +OFF +auto default +~\/project-1/,
    /project-2 +ON/,
  );
  board.press("Space", "g");
  await board.shows(/\* project-1 +ON +IDLE .* COM /, "Agent: IDLE");
  board.press("g", "t", "t", "f", "a", "v", "+", "Space");
  await board.shows(/project-1 +OFF .* PUSH +codex default\/medium\/fast/, "review on · 2 at once");
  expect(board.text()).not.toContain("Agent:");
  expect((await p.json("agent projects"))[0]).toMatchObject({
    paused: true,
    settings: { git: "push", effort: "medium", review: true, parallel: 2 },
  });
  board.press("g", "Down", "Delete");
  await board.shows("Take project-2 off the list?");
  board.press("y");
  await board.shows("Projects 1", /project-1 .* OFF +codex/);
  board.press("Shift-Tab");
  await board.holds({ Todo: ["One", "Two"] });
});

test("a project in trouble shows ERROR with the cause and a countdown, and r retries it now", async () => {
  const { w, p, project, board } = await opened({
    script: () => ({ fail: 500 }),
    settings: "backoff = 600",
    todo: ["Flaky"],
  });
  const gone = project();
  await gone.clt("agent register");
  renameSync(gone.root, `${gone.root}-moved`);
  board.press("Tab", "R", "y");
  await board.shows(/project-1 +\+ +ERROR/, /retry in \d+m \d+s; r retries now/, /project-2 +ON +ERROR/);
  const { x, y } = board.find("project-2");
  expect(board.cell(x, y).getFgColor()).toBe(1);
  w.model.script = ({ results }) => (results.length === 0 ? { run: "touch ok" } : { say: "COMPLETED: Fine now." });
  board.press("r");
  await w.until(async () => (await p.states()).Flaky === "done");
  board.press("l");
  await board.shows("LATEST · Flaky", "COMPLETED: Fine now.");
  board.press("l", "Up");
  await board.shows("There is no task board in");
});

test("Needs me spans projects, and s acts on a project's one task", async () => {
  const { project, board } = await opened({ git: false, todo: [command("sleep 600")] });
  const other = project({
    git: false,
    todo: ["Sign off <!-- clt type=gate -->", "Deploy — BLOCKED 2030-01-01: No key"],
  });
  await other.clt("agent register");
  await other.clt("run");
  board.press("Tab", "R", "y");
  await board.shows(
    /project-1 +\+ +RUNNING/,
    "Needs me 2",
    /◆ review +project-2 +Sign off/,
    /✗ blocked +project-2 +Deploy +No key/,
  );
  board.press("s");
  await board.shows(/project-1 +\+ +STOPPED/);
  board.press("l");
  await board.shows("LATEST · sleep 600");
  board.press("s");
  await board.shows("LIVE · sleep 600");
  board.press("l");
  await board.shows("Needs me 2");
  board.press("!", "Down", "Enter");
  await board.selects("Deploy");
  expect(board.title).toBe("clt | project-2");
});

test("with shell-init, quitting leaves the shell in the project that was opened, and otherwise where it was", async () => {
  const { w, p, project } = await scene({ files: { "src/a.txt": "" } });
  const other = project({ todo: ["Elsewhere"] });
  await other.clt("agent register");
  const script = 'eval "$(command clt shell-init bash)"; clt; echo "first $PWD"; read; clt; echo "then $PWD"';
  const shell = readable(onTerminal(w, "bash", ["-c", script], { cwd: p.path("src"), columns: 120 }));
  await shell.shows("? help");
  shell.press("q");
  await shell.shows(`first ${p.path("src")}`);
  shell.press("Enter");
  await shell.shows("? help");
  shell.press("Tab", "Up", "Enter");
  await shell.holds({ Todo: ["Elsewhere"] });
  shell.press("q");
  await shell.shows(`then ${other.root}`);
});
