import { existsSync, renameSync } from "node:fs";
import { expect, test } from "vitest";
import { world } from "../support/index.ts";
import { cltOnTerminal } from "../support/terminal.mjs";
import { opened, readable } from "./session.ts";

const three = { git: false, todo: ["One", "Two", "Three"], doing: ["Busy"], done: ["Old"], backlog: ["Later"] };

test("at 80×24 with no daemon it shows the board, gets around it, starts nothing and quits with q", async () => {
  const { w, board } = await opened({ ...three, terminal: { columns: 80, rows: 24 } });
  await board.holds({ Todo: ["One", "Two", "Three"], Doing: ["Busy"], Done: ["Old"] });
  await board.shows("Backlog 1", "It is ready. Nothing is working through this board.");
  expect(board.title).toBe("clt | project-1");
  const steps = {
    Up: "Three",
    Down: "One",
    End: "Three",
    k: "Two",
    Right: "Busy",
    3: "Old",
    1: "Two",
    Left: "Old",
    2: "Busy",
    0: "Later",
  };
  for (const key of ["Up", "Down", "End", "k", "Right", "3", "1", "Left", "2", "0"]) {
    board.press(key);
    await board.selects(steps[key]);
  }
  board.press("B");
  await board.hides("Later");
  board.press("B");
  await board.holds({ Backlog: ["Later"] });
  board.press("Esc");
  await board.selects(undefined);
  board.press("q");
  expect(await board.exited).toMatchObject({ code: 0 });
  expect(w.pids()).toEqual([]);
  expect(existsSync(`${w.state}/daemon.log`)).toBe(false);
});

test("Space, o and Enter add tasks where they are wanted, in the order typed", async () => {
  const { p, board } = await opened(three);
  board.press("Down");
  board.enter("Space", "A");
  board.enter("Space", "B 100% ^r");
  board.enter("o", "Last");
  await board.selects("Last");
  board.press("2", "Esc");
  await board.selects(undefined);
  board.press("Enter");
  board.type("Mine");
  board.press("Alt-Enter");
  board.type("- Has a test");
  board.press("Enter");
  await board.holds({ Todo: ["One", "A", "B 100% ^r", "Two", "Three", "Last"], Doing: ["Busy", "Mine"] });
  expect(await p.json("show doing 2")).toMatchObject({ criteria: ["Has a test"] });

  board.press("Space", "Enter");
  await board.shows("Task description cannot be empty.");
  board.type("Not sure");
  board.press("Ctrl-C");
  await board.shows("Ctrl-Y");
  board.press("o", "Ctrl-Y", "Enter");
  await board.holds({ Doing: ["Busy", "Mine", "Not sure"] });
});

test("e edits with readline's keys, and keeps the notes and markers", async () => {
  const card =
    "Fix teh login <!-- clt id=k3f9x2 lane=web --> codex:abc-1\n  - Old criterion\n  - NOTE 2030-01-01: Safari only";
  const { p, board } = await opened({ git: false, todo: [card] });
  await board.shows("◇ Old criterion", "Safari only", "lane=web");
  board.press("e");
  await board.shows('Edit "Fix teh login"');
  expect(board.text()).not.toContain("codex:");
  board.press("Ctrl-U", "Backspace", "Alt-B", "Ctrl-W");
  board.type("the ");
  board.press("Ctrl-A", "Alt-F", "Ctrl-K", "Ctrl-Y", "Ctrl-E");
  board.type(" pagé");
  board.press("Ctrl-Left", "Left", "Delete", "-", "Enter");
  await board.holds({ Todo: ["Fix the login-pagé"] });
  expect(p.read("tasks/todo.md")).toBe(
    "# To Do Tasks\n- Fix the login-pagé — NOTE 2030-01-01: Safari only <!-- clt id=k3f9x2 lane=web --> codex:abc-1\n",
  );
  board.press("t");
  await board.shows("think low");
  board.enter("N", "Ask Kim");
  board.enter("w", "Needs the key");
  board.press("v");
  await board.shows("Details", "Ask Kim", "✗ Needs the key", "codex:abc-1", "tasks/todo.md:2");
});

test.each(["Markdown", "folders"])("tasks move and reorder by every key, in %s", async (storage) => {
  const { p, board } = await opened({ ...three, todo: ["One", "Two", "Three", "Four"] });
  if (storage === "folders") await p.clt("expand");
  board.press("v");
  await board.shows(storage === "folders" ? "tasks/todo/0001-one.md" : "tasks/todo.md");
  board.press("q", "Shift-Down", "Ctrl-N");
  await board.holds({ Todo: ["Two", "Three", "One", "Four"] });
  board.press("4", "Shift-Up", "Ctrl-P");
  await board.holds({ Todo: ["Two", "One", "Three", "Four"] });
  board.press("Shift-Right", "Shift-Right", "Shift-Left");
  await board.holds({ Todo: ["Two", "Three", "Four"], Doing: ["Busy", "One"], Done: ["Old"] });

  board.press("r");
  await board.shows("REORGANIZE MODE");
  expect(board.cell(0, 1).getFgColor()).toBe(3);
  board.press("Left", "Up", "Up", "Up", "Up", "Down", "r", "Down");
  await board.selects("Three");
  await board.holds({ Todo: ["Two", "One", "Three", "Four"] });
  board.press("m", "Right", "Esc");
  await board.holds({ Doing: ["Busy", "Three"] });
  await board.hides("REORGANIZE");
  board.press("b");
  await board.shows("Backlog 2");
  expect((await p.json("list")).map(({ status, title }) => `${status} ${title}`)).toEqual([
    ...["todo Two", "todo One", "todo Four", "doing Busy", "done Old", "backlog Later", "backlog Three"],
  ]);
});

test("a archives, A shows the archive, Delete asks first, and u takes each back", async () => {
  const { p, board } = await opened(three);
  const before = p.read("tasks/todo.md");
  board.press("a", "A");
  await board.holds({ Archive: ["One"] });
  board.press("A", "u");
  await board.holds({ Todo: ["One", "Two", "Three"] });
  board.press("Delete", "n", "Down", "Delete");
  await board.shows('Delete "Two"?');
  board.press("y");
  await board.holds({ Todo: ["One", "Three"] });
  board.press("u");
  await board.selects("Two");
  expect(p.read("tasks/todo.md")).toBe(before);
  board.press("a", "A", "a", "A");
  await board.holds({ Todo: ["One", "Three", "Two"] });
});

test("n and + make a nested board, Enter opens it and Backspace leaves; cancelling changes nothing", async () => {
  const { p, board } = await opened(three);
  board.press("Down", "n");
  await board.shows('New subtask of "Two"');
  board.press("Esc");
  await board.hides("New subtask");
  expect(p.exists("tasks/todo")).toBe(false);
  board.enter("n", "Part 1");
  await board.shows("project-1 › Two");
  board.enter("o", "Part 2");
  board.enter("+", "Detail");
  await board.shows("project-1 › Two › Part 2");
  board.press("Backspace", "Up", "Shift-Right", "Shift-Right", "Backspace");
  await board.shows("1/2 subtasks");
  await board.selects("Two");
  expect(p.exists("tasks/todo.md.bak")).toBe(true);
  board.press("Enter");
  await board.holds({ Todo: ["Part 2"], Done: ["Part 1"] });
});

test("/ searches as one types, f filters by state, and the help is searchable", async () => {
  const todo = ["Fix login", "Add export <!-- clt lane=web -->", "Fix export — BLOCKED 2030-01-01: No key"];
  const { board } = await opened({ git: false, todo, done: ["Fix logout"] });
  board.type("/fix LOG");
  await board.holds({ Todo: ["Fix login"], Done: ["Fix logout"] });
  board.type("out\r");
  await board.selects("Fix logout");
  board.press("/", "Ctrl-U", "w", "e", "b", "Enter");
  await board.holds({ Todo: ["Add export"], Done: [] });
  board.press("Esc");
  await board.holds({ Done: ["Fix logout"] });
  board.press("f");
  await board.holds({ Todo: ["Fix export"], Done: [] });
  await board.shows("only needs me", "1 needs you");

  for (const key of ["?", "h", "H"]) {
    board.press(key);
    await board.shows("Getting around");
    board.type("archive show");
    await board.hides("Select a task");
    expect(board.text()).toMatch(/A +Show or leave the archive/);
    board.press("Esc");
    await board.hides("Keys");
  }
});

test("the mouse selects, scrolls, opens, drags and presses hints", async () => {
  const { board } = await opened(three);
  board.click("Busy");
  await board.selects("Busy");
  board.wheel("down", "One");
  await board.selects("Two");
  board.drag("Three", "One");
  await board.holds({ Todo: ["Three", "One", "Two"] });
  board.drag("Two", "Busy");
  await board.holds({ Todo: ["Three", "One"], Doing: ["Two", "Busy"] });
  board.press("u");
  await board.holds({ Todo: ["Three", "One", "Two"], Doing: ["Busy"] });
  board.click("Backlog 1");
  await board.holds({ Backlog: ["Later"] });
  const place = board.find("Old");
  board.type(`\x1b[<0;${place.x + 1};${place.y + 1}M\x1b[<0;${place.x + 1};${place.y + 1}m`.repeat(2));
  await board.shows('Edit "Old"');
  board.click("cancel");
  await board.hides('Edit "Old"');
});

test("B5: outside edits show by themselves, the selection stays on its task, and a failed read deletes nothing", async () => {
  const { p, board } = await opened(three);
  board.press("Down");
  await board.selects("Two");
  p.write("tasks/draft", "- Zero\n- One\n- Two\n- Three\n");
  renameSync(p.path("tasks/draft"), p.path("tasks/todo.md"));
  await board.holds({ Todo: ["Zero", "One", "Two", "Three"] });
  expect(board.selected()).toBe("Two");
  await p.clt("status todo 3 doing");
  await board.holds({ Doing: ["Busy", "Two"], Todo: ["Zero", "One", "Three"] });
  expect(board.selected()).toBe("Two");

  p.write("tasks/draft", Buffer.from("\ufeff- One\n", "utf16le"));
  renameSync(p.path("tasks/draft"), p.path("tasks/todo.md"));
  await board.shows("UTF-16");
  expect(board.column("Todo")).toEqual(["Zero", "One", "Three"]);
});

test("B1: a stale edit is refused with its text kept, and a stale delete never takes the neighbour", async () => {
  const { p, board } = await opened(three);
  board.press("e", "!");
  await board.shows("One!");
  await p.clt("add Zero --position 1");
  board.press("Enter");
  await board.holds({ Todo: ["Zero", "One!", "Two", "Three"] });

  board.press("e", "?");
  await board.shows("One!?");
  await p.clt(["edit", "todo", "2", "--criteria", "Theirs"]);
  board.press("Enter");
  await board.shows("It was changed meanwhile", "One!?");
  expect(p.read("tasks/todo.md")).toContain("- One!\n  - Theirs\n");
  await p.clt("delete todo 2");
  board.press("Enter");
  await board.shows("changed or removed meanwhile", "One!?");
  expect(p.read("tasks/todo.md")).toBe("# To Do Tasks\n- Zero\n- Two\n- Three\n");
  board.press("Enter");
  await board.selects("One!?");

  board.press("Home", "Delete");
  await board.shows('Delete "Zero"?');
  await p.clt("delete todo 1");
  board.press("y");
  await board.shows("That task has changed or moved since it was shown.");
  await board.holds({ Todo: ["Two", "Three", "One!?"] });
});

test("an edit never reaches a card of the same text elsewhere", async () => {
  const files = {
    "tasks/todo/1-a/task.md": "A\n",
    "tasks/todo/1-a/todo.md": "- Test\n",
    "tasks/todo/2-b/task.md": "B\n",
    "tasks/todo/2-b/todo.md": "- Test\n- Ship\n",
    "tasks/todo/2-b/done.md": "- Ship\n",
  };
  const { p, board } = await opened({ git: false, files });
  board.press("Down", "Enter");
  board.enter("e", " B");
  await board.holds({ Todo: ["Test B", "Ship"] });
  expect(p.read("tasks/todo/1-a/todo.md")).toBe("- Test\n");

  board.press("Down", "e", "!");
  await board.shows("Ship!");
  await p.clt("delete todo 2.todo.2");
  board.press("Enter");
  await board.shows("changed or removed meanwhile");
  expect(p.read("tasks/todo/2-b/done.md")).toBe("- Ship\n");
});

test("with no board it offers to make one, or else shows the projects", async () => {
  const w = await world();
  const p = w.project();
  const first = cltOnTerminal(w);
  await first.shows("There is no task board");
  first.press("n");
  await first.shows("No project is registered");
  expect(p.exists("tasks")).toBe(false);
  const second = readable(cltOnTerminal(w));
  await second.shows("Make one now?");
  second.press("y");
  second.enter("Space", "First");
  await second.holds({ Todo: ["First"] });
});
