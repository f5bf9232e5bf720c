/** Files as people, editors and Windows leave them. */
import { renameSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { changeBoard, readBoard } from "../../actors/board/board.ts";
import { encode } from "../../actors/board/bytes.ts";
import { straysIn } from "../../actors/board/strays.ts";
import { undo } from "../../actors/board/undo.ts";
import { recordUndo } from "../../actors/board/undo-record.ts";
import { editBoard } from "../../actors/board/write.ts";
import { parseSettings, settingLine, tomlValue } from "../../actors/config/toml.ts";
import { addNotes, dropNotes, readShelf } from "../../actors/memory/files.ts";
import { parseNotes } from "../../actors/memory/note.ts";
import { readTasks } from "../../actors/operations/board/many.ts";
import { listWarnings } from "../../actors/operations/workflows/list-warnings.ts";
import { readReport } from "../../machines/rules/report.ts";
import { filesOf, scratch } from "../board/scratch.ts";

const cardsOf = (todo: string) => readBoard(scratch({ "todo.md": todo })).all();

describe("the board", () => {
  test.each([
    ["\uFEFF-\u00A0Fix", "- Fix"],
    ["1.\u00A0Fix", "1. Fix"],
    ["- [ x] Fix\n- [x ] Fix\n- [✓] Fix\n- [x]\u00A0Fix", "- [x] Fix\n".repeat(4)],
    ["- Fix <!--  clt type=gate -->\n- Fix <!--\u00A0clt type=gate -->", "- Fix <!-- clt type=gate -->\n".repeat(2)],
    ["- clt:manual [x] Fix", "- [x] Fix clt:manual"],
    ["---\nété:\n- tag\n---\n- Fix", "- Fix"],
    ["---\n- Fix: it\n\n---\n", "- Fix: it"],
  ])("%j reads as %j", (typed, clean) => {
    expect(cardsOf(typed)).not.toHaveLength(0);
    expect(JSON.stringify(cardsOf(typed))).toBe(JSON.stringify(cardsOf(clean)));
  });

  test.each([
    "BLOCKED\u00A02030-01-31:",
    "**BLOCKED** 2030-01-31:",
    "**BLOCKED 2030-01-31:**",
    "**BLOCKED 2030-01-31**:",
  ])("%j blocks when typed, and is text when given", async (start) => {
    const text = `Fix ${start} No key`;
    const note = { kind: "BLOCKED", date: "2030-01-31", text: "No key" };
    expect(cardsOf(`- ${text}`)[0].toJSON()).toMatchObject({ title: "Fix", note });
    const added = await changeBoard(scratch({ "todo.md": "" }), (edit) => edit.add("todo", { text }));
    expect(added.toJSON()).toMatchObject({ text, note: null });
  });

  test("a task file whose lines end in CR alone has front matter, and faults, as any other", async () => {
    const [open, conflict] = ["---\ra: b\rc: [d\r---\rFix", "Fix\r<<<<<<< a\r=======\r>>>>>>> b\r"];
    const root = scratch({ "todo/1.md": "---\rtags: [a]\r---\rFix\r", "todo/2.md": open, "todo/3.md": conflict });
    expect(readBoard(root).all()).toMatchObject([
      { text: "Fix", error: null },
      { error: expect.stringContaining(":3: its front matter has a [") },
      { error: expect.stringContaining(":2: it is in an unresolved merge conflict") },
    ]);
    await changeBoard(root, (edit) => edit.change(edit.board.all()[0], { id: "k3f9x2" }));
    expect(filesOf(root)["todo/1.md"]).toBe("---\rtags: [a]\r---\rFix <!-- clt id=k3f9x2 -->\r");
  });

  test("the move of an empty task file cannot be undone once Git has made its status a Markdown file again", async () => {
    const root = scratch({ "todo/fix.md": "", "done.md": "- Old\n" });
    await editBoard(root, (edit) => {
      edit.change(edit.board.all()[0], { status: "done" });
      recordUndo(root, "done", edit.journal.steps);
    });
    rmSync(`${root}/tasks/done`, { recursive: true });
    renameSync(`${root}/tasks/done.md.bak`, `${root}/tasks/done.md`);
    await expect(editBoard(root, (edit) => undo(edit, () => {}))).rejects.toMatchObject({ code: "stale" });
  });

  test("a loose tick is skipped on stdin, and taken off by a move to an open status", async () => {
    expect(readTasks("- [ x] Old\n- [ ] New", false)).toEqual([{ text: "New", criteria: [] }]);
    const root = scratch({ "todo.md": "- [✓ ] Fix\n" });
    const moved = await changeBoard(root, (edit) => edit.change(edit.board.all()[0], { status: "doing" }));
    expect([moved.text, moved.ticked]).toEqual(["Fix", false]);
  });

  test.each([
    "<!— clt type=gate —>",
    "<!-- CLT type=gate -->",
    "<!-- clt: type=gate -->",
    "<!--\n  clt type=gate\n  -->",
    "<!-- clt verify=“make” -->",
    "<!-- clt lane='web' -->",
    "<!-- clt lane=web, review=on -->",
  ])("the options %j are an error when typed, and text when given", async (comment) => {
    expect(cardsOf(`- Ship ${comment}`)[0].error).toMatch(/^tasks\/todo.md:1: .*(must be written|straight double)/);
    const draft = { text: `Ship ${comment}`, options: { model: "a," } };
    const added = await changeBoard(scratch({ "todo.md": "" }), (edit) => edit.add("todo", draft));
    expect(added.toJSON()).toMatchObject({ ...draft, error: null });
  });

  test("what editors and Windows leave in a folder is no task", () => {
    const litter = ["a.md~", "#a.md#", "a.md.orig", "a.md.bak", "a.md:Zone.Identifier", "Thumbs.db", "desktop.ini"];
    const files = Object.fromEntries(litter.map((name) => [`todo/${name}`, "Litter"]));
    const cards = readBoard(scratch({ ...files, "todo/a.md": "A", "todo/b.bak/task.md": "B" })).all();
    expect(cards.map(({ text }) => text)).toEqual(["A", "B"]);
  });

  test("a card never moves into a merge conflict that is still open", async () => {
    const root = scratch({ "todo.md": "- Fix\n", "done.md": "<<<<<<< ours\n" });
    const moved = await changeBoard(root, (edit) => edit.change(edit.board.all()[0], { status: "done" }));
    expect(moved.error).toBeNull();
  });

  test.each([
    ["todo", "- Old\n<<<<<<< ours\n  - A\n"],
    ["done", "- Old\n<<<<<<< ours\n  - A\n=======\n  - B\n>>>>>>> theirs\n"],
  ] as const)("a new card in %s does not take over another's conflict", async (status, text) => {
    const root = scratch({ "doing.md": "", [`${status}.md`]: text });
    await changeBoard(root, (edit) => edit.add(status, { text: "New" }));
    expect(readBoard(root).all().slice(0, 2)).toMatchObject([
      { text: "New", error: null },
      { text: "Old", error: expect.stringContaining("conflict") },
    ]);
  });

  test("undo works with mixed line endings and no last one", async () => {
    const root = scratch({ "todo.md": "# T\n- A\r\n- B" });
    await editBoard(root, (edit) => {
      edit.reorder(edit.board.all()[0], 1);
      recordUndo(root, "reorder", edit.journal.steps);
    });
    await editBoard(root, (edit) => undo(edit, () => {}));
    expect(readBoard(root).all()).toMatchObject([{ text: "A" }, { text: "B" }]);
  });

  test("ranges cannot multiply a small card into millions of dependencies", () => {
    const ranges = (count: number) => ["A", "B", "C"].slice(0, count).map((code) => `${code}-000 through ${code}-999`);
    expect(cardsOf(`- Fix. Dependencies: ${ranges(2).join()}.`)[0].dependencies).toHaveLength(2_000);
    expect(cardsOf(`- Fix. Dependencies: ${ranges(3).join()}.`)[0].error).toContain("more than 2000 tasks");
  });

  test("lines that only look like items are pointed out", () => {
    const lines = ["# T", "", "    - code", "", "- Real", "• pasted", "-tight", "\uFEFF- joined", "    - criterion"];
    const text = [...lines, "```", "-quoted", "```", "-\0 \0a\0", "", "<!-- never closed", "- Hidden"].join("\r\n");
    expect(straysIn(encode(text)).map(({ line }) => line)).toEqual([3, 6, 7, 8, 13, 15]);
    const root = scratch({ "todo.md": "\uFEFF- Real\n", "memory.md": "• Pasted\n" });
    expect(listWarnings(root)).toMatchObject([{ file: `${root}/tasks/memory.md`, line: 1 }]);
  });
});

describe("memory", () => {
  test.each(["## Constraints\n### Database", "**Constraints**", "Constraints:", "#Constraints", "Constraints\r---"])(
    "a note under %j is a constraint, up to the next section",
    (heading) => {
      expect(parseNotes(`${heading}\n- A\n## Other\n- B`).map(({ type }) => type)).toEqual(["constraint", "decision"]);
    },
  );

  test("taking out the first of a numbered list keeps the rest", () => {
    const root = scratch({ "memory.md": "Our rules\n1. [x] A\n2. B\n3. C\n" });
    dropNotes(root, "project", ({ ticked }) => ticked);
    expect(readShelf(root, "project").map(({ text }) => text)).toEqual(["B", "C"]);
  });

  test("a new note is not swallowed by a block of HTML", () => {
    const root = scratch({ "memory.md": "<details>\n- Hidden\n" });
    addNotes(root, "project", [{ type: "todo", text: "New", origin: null, at: null }]);
    expect(readShelf(root, "project").map(({ text }) => text)).toEqual(["New"]);
  });
});

describe("settings", () => {
  const refusal = (text: string) => {
    try {
      return parseSettings("clt.toml", text, "shared");
    } catch (error) {
      return `${error.code} ${error.message} ${error.hint}`;
    }
  };

  test.each([
    '[schedules.__proto__]\naccess = "full"',
    'schedules.constructor.prototype.access = "full"',
    'verify = { __proto__.access = "full" }',
  ])("%j is refused, and reaches no other object", (text) => {
    expect(refusal(text)).toMatch(/^settings clt.toml:1: '\w+' cannot be a key/);
    expect({}).not.toHaveProperty("access");
  });

  test.each([
    ['verify = ["C:\\Users\\test.bat"]', "each backslash twice"],
    ["repairs\u00A0= 2", "invisible U+00A0"],
    [`verify = ${"[".repeat(30_000)}${"]".repeat(30_000)}`, "nested too deeply"],
  ])("mistake %# is named", (text, cause) => expect(refusal(text)).toContain(cause));

  test("every control character can be written", () => {
    const notify = String.fromCharCode(...Array(0xa1).keys());
    expect(tomlValue("config.toml", settingLine("notify", notify))).toEqual({ notify });
  });
});

test.each([
  ["* COMPLETED: Fixed", "Fixed"],
  ["COMPLETED:`a` works", "`a` works"],
  ["COMPLETED: a\u2028b", "a\u2028b"],
  [`COMPLETED: ${"a".repeat(999)}😀`, "a".repeat(999)],
])("report %# keeps its text", (line, text) => expect(readReport(line)).toEqual({ kind: "COMPLETED", text }));
