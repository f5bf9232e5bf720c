import { expect, test } from "vitest";
import { opened } from "./session.ts";

/** What Codex shows once it takes a message. */
const codexIsReady = /gpt-6\S* .*·/i;

async function stage() {
  const made = await opened({ todo: ["Work <!-- clt id=www111 -->"], backlog: ["Plan"] });
  const { w, p, gate, board } = made;
  const held = gate();
  w.model.script = ({ prompt, results }) => {
    // Codex also asks, in a thread of its own, for a title.
    if (!prompt.startsWith("# Task")) return { say: prompt.startsWith("How is it") ? "Going well." : "An aside." };
    if (results.length > 0) return { say: "COMPLETED: Done." };
    return { run: prompt.includes("Where things stand") ? "touch finished" : held.wait };
  };
  const config = "../.codex/config.toml";
  p.write(config, `${p.read(config)}[projects.${JSON.stringify(p.root)}]\ntrust_level = "trusted"\n`);
  const say = async (text: string) => {
    await board.shows(codexIsReady);
    board.paste(text);
    await board.shows(text);
    board.press("Enter");
  };
  /** Presses the key, and waits until the board has made way. */
  const visit = (key: string) => (board.press(key), board.hides("? help"));
  const leave = async () => (await say("/quit"), board.shows("? help"));
  return { ...made, held, say, visit, leave };
}

test("i takes a live session over and hands it back, and c opens it again once it is done", async () => {
  const { w, p, board, open, held, say, visit, leave } = await stage();
  await board.runs();
  await held.reached();
  await board.shows("i take over");
  await visit("i");
  await say("How is it going?");
  await board.shows("Going well.");
  const other = await open();
  await other.shows("Agent: INTERACTIVE", "You have taken over");
  await leave();
  await board.holds({ Done: ["Work"] });
  expect([board.selected(), p.exists("finished")]).toEqual(["Work", true]);
  const threads = w.model.requests.filter(({ reply }) => reply?.say !== "An aside.").map(({ thread }) => thread);
  expect(new Set(threads).size).toBe(1);

  await visit("c");
  await board.shows("COMPLETED: Done.");
  await leave();
  await board.holds({ Done: ["Work"] });
});

test("from the projects pane, s ends another terminal's visit and c leaves a stopped task stopped", async () => {
  const { p, board, open, held, visit, leave } = await stage();
  board.press("Tab", "R", "y");
  await held.reached();
  await board.shows(/project-1 +\+ +RUNNING/);
  await visit("i");
  await board.shows(codexIsReady);
  const other = await open();
  other.press("Tab");
  await other.shows(/project-1 +\+ +INTERACTIVE/);
  other.press("s");
  await board.shows(/project-1 +\+ +STOPPED/);

  await visit("c");
  await leave();
  await board.shows(/project-1 +\+ +STOPPED/);
  expect([(await p.states()).Work, p.exists("finished")]).toEqual(["stopped", false]);
});

test("a task with no session gets a fresh agent from c, and a refusal from i that stays until it is read", async () => {
  const { board, visit, leave } = await stage();
  board.press("0");
  await visit("c");
  await leave();
  await visit("i");
  await board.shows('"Plan" has no session to open', "Enter returns to the board.");
  board.press("Enter");
  await board.selects("Plan");
});
