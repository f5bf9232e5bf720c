import { expect, test } from "vitest";
import { command, inTurn } from "../runs/scene.ts";
import { openable, opened } from "./session.ts";

test("a live run: its step, time and latest action show, s stops and resumes its session, and l follows its log", async () => {
  const { w, p, gate, board, prompts } = await opened({
    todo: ["Greet", "Second"],
    verify: "true",
    settings: 'model = "gpt-5.4"\neffort = "high"',
  });
  const held = gate();
  w.model.script = inTurn(
    ["echo hello from codex", held.wait, "COMPLETED: No."],
    ["echo hi > hi.txt", "COMPLETED: Said hi."],
  );
  board.press("x", "y");
  await board.holds({ Doing: ["Greet"] });
  await board.shows("codex is working", /▌ +\d+s · \$0\.\d+/, "Agent: RUNNING", "$ touch");
  board.press("l");
  await board.shows("LIVE", "hello from codex", "Model gpt-5.4 · Thinking high");
  board.press("1");
  await board.shows("No run is on record.");
  board.press("2", "s");
  await board.shows("stopped", "LATEST", "s resumes it");
  board.press("s");
  await board.holds({ Todo: ["Second"], Done: ["Greet"] });
  await board.shows("COMPLETED: Said hi.", "LATEST");
  board.press("Esc");
  await board.shows("✓ Said hi.", "✓ true", "1 file +1");
  expect(new Set(prompts().map(({ thread }) => thread)).size).toBe(1);
  expect(p.read("hi.txt")).toBe("hi\n");
});

test("a review: the diff beside the report and checks, n rejects with a comment, and y lands it", async () => {
  const script = inTurn(
    ["printf 'one\\n2\\n' > a.txt; echo new > b.txt", "COMPLETED: Changed two."],
    ["printf 'one\\nTWO\\n' > a.txt", "COMPLETED: Spelt it out."],
  );
  const settings = 'review = true\ngit = "commit"';
  const { p, board, open, prompts } = await opened({
    script,
    settings,
    todo: ["Shout\n  - Is loud"],
    verify: "test -f a.txt",
    files: { "a.txt": "one\ntwo\n" },
  });
  board.press("R", "y");
  await board.holds({ Review: ["Shout"] });
  board.press("Enter");
  await board.shows("Changed two.", "◇ Is loud", "✓ test -f a.txt", "2 − two", "2 + 2", "1 + new");
  const colourAt = (text: string) => board.cell(board.find(text).x, board.find(text).y).getFgColor();
  expect([colourAt("− two"), colourAt("+ new")]).toEqual([1, 2]);
  expect(board.find("− two").x).toBeGreaterThan(board.find("Changed two.").x + 30);

  board.press("n", "Enter");
  await board.shows("The reason cannot be empty.");
  board.type("Use capitals\r");
  await board.shows("Spelt it out.");
  expect(prompts().at(-1).prompt).toContain("Use capitals");

  const small = await open({ columns: 80, rows: 24 });
  small.press("!");
  await small.shows("▌◆ review");
  small.press("Enter");
  await small.shows("Spelt it out.", "Files");
  small.press("]");
  await small.shows("2 + TWO");
  small.press("y");
  await small.shows("Committed as");
  await board.holds({ Review: [], Done: ["Shout"] });
  expect(p.git("show", "HEAD:a.txt")).toBe("one\nTWO");
});

test("a question is answered from the board", async () => {
  const files = { "paint.sh": 'clt ask "Which colour?" > colour' };
  const { p, board } = await opened({
    git: false,
    files,
    settings: "park-after = 0.2",
    todo: [command("sh paint.sh")],
  });
  await p.clt("agent register");
  await p.clt("run --detach");
  await board.shows(/▌ +question/, "Which colour?", "1 needs you", "BLOCKED");
  board.enter("s", "Teal, please");
  await board.holds({ Done: ["sh paint.sh"] });
  await board.shows("no checks");
  expect(p.read("colour")).toBe("Teal, please\n");
});

test("a daemon killed under an open board is missed, not restarted by looking, and found again", async () => {
  const { w, p, gate, board, killDaemon } = await opened({ files: { "job.sh": "" }, todo: [command("sh job.sh")] });
  const [first, second] = [gate("first"), gate("second")];
  p.write("job.sh", `echo one; ${first.wait}; echo two; ${second.wait}`);
  await p.clt("run --detach");
  await board.shows("Agent: RUNNING", /▌ +one/);

  await killDaemon();
  await board.shows("the daemon is not running", "R restart the daemon");
  first.open();
  board.press("l");
  await board.shows("│ two");
  board.press("l", "d");
  await board.shows("job.sh", "Diff");
  board.press("q", "Tab");
  await board.shows("daemon stopped");
  board.press("Tab", "1");
  board.enter("o", "Still a board");
  await board.holds({ Todo: ["Still a board"] });
  expect(w.daemonPid()).toBeNull();

  await p.clt("agent reconcile");
  await board.shows("Agent: RUNNING", /│ +two/);
  await killDaemon();
  await board.shows("the daemon is not running");
  board.press("Delete", "y", "R");
  await board.shows("Agent: RUNNING");
  second.open();
  await board.holds({ Doing: [], Done: ["sh job.sh"] });
});

test("U reverts a finished task, once that is confirmed", async () => {
  const { p, board } = await opened({ todo: [command("touch made")] });
  await p.clt("run");
  await board.holds({ Done: ["touch made"] });
  board.press("3", "U");
  await board.shows("Take back what");
  board.press("y");
  await board.shows("Reverted");
  await board.holds({ Todo: ["touch made"], Done: [] });
  expect(p.exists("made")).toBe(false);
});

test("moving a running task asks first and ends its run; X stops everything", async () => {
  const { p, board } = await opened({ git: false, todo: [command("sleep 600"), command("sleep 601")] });
  board.press("x", "y");
  await board.shows("Running the command");
  board.press("Shift-Left");
  await board.shows("That ends its run");
  board.press("y");
  await board.holds({ Todo: ["sleep 601", "sleep 600"], Doing: [] });
  board.press("R");
  await board.holds({ Doing: ["sleep 601"] });
  board.press("X", "y");
  await board.shows("Stopped 1 task.");
  expect(await p.states()).toEqual({ "sleep 601": "stopped", "sleep 600": "ready" });
});

test("S6, T3: a 50 MB log opens at its end without being read, scrolls, and its escapes stay text", async () => {
  const job = String.raw`yes 'a line of filler that is fifty bytes long, or so..' | head -c 52428800; echo; seq -f 'row %g' 100; printf '\033]52;c;eA==\007\033[2Jlast \007words\n'`;
  const count = `const fs = require("node:fs"), { readSync } = fs; let bytes = 0;
    fs.readSync = (...args) => { const read = readSync(...args); bytes += read; return read; };
    process.on("exit", () => fs.writeFileSync("bytes-read", String(bytes)));`;
  const { p, open } = await openable({
    git: false,
    files: { "job.sh": job, "count.cjs": count },
    todo: [command("sh job.sh")],
  });
  await p.clt("run");
  const board = await open({ env: { NODE_OPTIONS: "-r ./count.cjs" } });
  board.press("3", "l");
  await board.shows("LATEST", "row 100", "last ␇words", "Model unknown");
  board.press("PgUp");
  await board.hides("row 100");
  board.press("Home");
  await board.shows("a line of filler");
  board.press("End", "q");
  await board.exited;
  expect(board.output).not.toContain("\x1b]52");
  expect(Number(p.read("bytes-read"))).toSatisfy((bytes: number) => bytes > 0 && bytes < 10 << 20);
});

test("L reads the whole log in a pager", async () => {
  const { p, board } = await opened({
    git: false,
    todo: [command("seq 1000")],
    terminal: { env: { PAGER: "sed -n 2p; read x < /dev/tty" } },
  });
  await p.clt("run");
  await board.holds({ Done: ["seq 1000"] });
  board.press("l");
  await board.shows("│ 1000");
  board.press("L");
  await board.shows(/^1$/m);
  board.press("Enter");
  await board.shows("│ 1000");
});
