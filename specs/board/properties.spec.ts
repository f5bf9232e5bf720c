import { Parser } from "commonmark";
import fc from "fast-check";
import { expect, test } from "vitest";
import { changeBoard, readBoard } from "../../actors/board/board.ts";
import { StoredCard } from "../../actors/board/card.ts";
import { outline } from "../../actors/board/markdown.ts";
import { recordUndo } from "../../actors/board/undo-record.ts";
import { undo } from "../../actors/board/undo.ts";
import { editBoard } from "../../actors/board/write.ts";
import { filesOf, scratch } from "./scratch.ts";

/** BOARD_RUNS=50 searches fifty times as far, from a fresh seed. */
const scale = Number(process.env.BOARD_RUNS ?? 1);
const runs = (count: number) => ({ numRuns: count * scale, seed: scale === 1 ? 20_240_229 : undefined });
const timeout = 90_000 * scale;

const indent = fc.constantFrom("", "", "", "", " ", "  ", "  ", "   ", "    ", "      ", "\t");
const bullet = fc.constantFrom("- ", "- ", "* ", "+ ", "1. ", "2. ", "10) ", "-   ", "-\t", "-", "-      ", "> ", "");
const words = fc.constantFrom(
  ...["task", "task", "修复 é", "two words", "[ ] open", "[x] ticked", "", "", "# Heading", "---", "===", "* * *"],
  ...["```", "~~~", "````js", "<!-- note", "-->", "<!-- all -->", "<div>", "<b>", "<pre>", "</pre>", "- inner"],
);
const line = fc.oneof(
  { weight: 3, arbitrary: fc.tuple(indent, bullet, words).map((parts) => parts.join("")) },
  { weight: 2, arbitrary: fc.nat(5).map((number) => `- task ${number}`) },
  { weight: 2, arbitrary: words },
);
const lines = fc.array(line, { maxLength: 14 });

/** The first and last line of each top-level item that has anything in it. */
function itemsByCommonMark(all: string[]): number[][] {
  const items = [];
  for (let block = new Parser().parse(`${all.join("\n")}\n`).firstChild; block; block = block.next) {
    for (let item = block.type === "list" ? block.firstChild : null; item; item = item.next) {
      const [[first], [end]] = item.sourcepos;
      const last = all.slice(0, end).findLastIndex((one) => one.trim() !== "") + 1;
      if (item.firstChild) items.push([first, last]);
    }
  }
  return items;
}

test("the reader finds the same items as CommonMark's reference parser", { timeout }, () => {
  fc.assert(
    fc.property(lines, fc.constantFrom("\n", "\r\n", "\r"), (all, ending) => {
      const text = all.map((one) => one + ending).join("");
      const lineAt = (offset: number) => text.slice(0, offset).split(ending).length;
      const found = outline(text).spans.map(({ start, end }) => [lineAt(start), lineAt(end) - 1]);
      expect(found).toEqual(itemsByCommonMark(all));
    }),
    runs(5_000),
  );
});

const uuid = "0a1b2c3d-0000-4000-8000-0123456789ab";
const trap = fc.constantFrom(
  ...["word", "É", "😀", " ", " ", " ", "\n", "\n", "\n\n", "\r", "\t", "\\", "\\"],
  ...["\u001b[2J", "\0", "\u2028", "\uFEFF", "- ", "* ", "1. ", "-", "--", "---", "**", "[x]", "[ ] "],
  ...["#", '"', "'", "`", "```", "&#32;", "&", ":", ".", " — "],
  ...["<!--", "-->", "<!-- clt id=forged type=command -->", '<!-- clt-coordination: {"id":"x"} -->', "<", "codex"],
  ...["codex:foo", `codex:${uuid}`, "clt:stopped", "clt:manual", "clt:interactive-done", "/think high", "BUG"],
  ...["BLOCKED 2020-01-01:", "completed 2020-01-01:", "NOTE 2020-01-01:", "Blocked note:", "Dependencies: AB-1"],
  ...["**BLOCKED** 2020-01-01:", "**Review 2020-01-01**:", "<<<<<<< ours", ">>>>>>> theirs"],
);
const hostile = fc
  .array(trap, { minLength: 1, maxLength: 8 })
  .map((parts) => parts.join(""))
  .filter((text) => text.trim() !== "");

test("given text stays text, reads back as written and keeps its fingerprint", { timeout }, async () => {
  const given = fc.record({
    text: hostile,
    criteria: fc.array(hostile, { maxLength: 2 }),
    verify: hostile,
    notes: fc.tuple(hostile, hostile),
    type: fc.constantFrom("command" as const, undefined),
    layout: fc.constantFrom({ "todo.md": "" }, { "todo/.keep": "" }, { "todo.md": "# T\r\n", "doing/.keep": "" }),
  });
  await fc.assert(
    fc.asyncProperty(given, async ({ text, criteria, verify, notes, type, layout }) => {
      const root = scratch(layout);
      const options = { ...(type && { type }), verify: [verify] };
      const theCard = () => {
        const [card, ...others] = readBoard(root).all();
        expect(others).toHaveLength(0);
        expect(card.toJSON()).toMatchObject({ error: null, dependencies: [], ticked: false });
        expect(card.options).toEqual(options);
        if (type || criteria.length === 0) expect(card.body).toBe(text);
        expect(card.criteria.slice(card.criteria.length - criteria.length)).toEqual(criteria);
        return card;
      };
      const change = (what) => changeBoard(root, (edit) => edit.change(edit.board.all()[0], what));
      const bare = { session: null, claim: null, stopped: false };

      await changeBoard(root, (edit) => edit.add("todo", { text, criteria, options }));
      const { fingerprint } = theCard();
      expect(theCard().toJSON()).toMatchObject({ ...bare, id: null, note: null });
      const claim = { owner: "a b", expiresAt: null, generation: 2 };
      const marked = { id: "k3f9x2", session: { agent: "codex", id: "s-1" }, stopped: true, claim };
      await change({ status: "doing", ...marked });
      expect(theCard().toJSON()).toMatchObject({ ...marked, fingerprint });

      await change({ note: { kind: "REVIEW", text: notes[0] } });
      await change({ note: { text: notes[1] }, ...bare });
      expect(theCard().toJSON()).toMatchObject({ ...bare, id: "k3f9x2", note: { kind: "REVIEW", text: notes[0] } });
    }),
    runs(300),
  );
});

test("the short cut for one-line cards gives the same answers as the full parser", { timeout }, () => {
  const tail = fc.constantFrom("\n", "\r\n", " <!-- clt id=k3f9x2 -->\n");
  const texts = fc.array(fc.tuple(fc.constantFrom("A", "", "É "), hostile, tail).map((parts) => parts.join("")));
  fc.assert(
    fc.property(texts, (all) => {
      const files = Object.fromEntries(all.map((text, at) => [`done/${at}.md`, text]));
      const root = scratch({ ...files, "todo.md": all.map((text) => `- ${text}`).join("") });
      for (const card of readBoard(root).all()) {
        const full = new StoredCard(card.shelf, card.status, card.index, card.entry);
        expect({ ...card.toJSON(), error: card.fault }).toEqual({ ...full.toJSON(), error: full.fault });
      }
    }),
    runs(200),
  );
});

const file = fc
  .record({ lines, ending: fc.constantFrom("\n", "\r\n"), bom: fc.boolean(), last: fc.boolean() })
  .map(({ lines, ending, bom, last }) => (bom ? "\uFEFF" : "") + lines.join(ending) + (last ? ending : ""));

const isSubsequence = (part: string[], whole: string[]) =>
  whole.reduce((matched, one) => matched + (one === part[matched] ? 1 : 0), 0) >= part.length;

test("B3: any edit of a generated board keeps all other bytes, and undo takes it back", { timeout }, async () => {
  const action = fc.constantFrom("add", "done", "delete", "note", "id", "reword");
  await fc.assert(
    fc.asyncProperty(file, file, action, fc.nat(), async (todo, done, action, number) => {
      const root = scratch({ "todo.md": todo, "done.md": done });
      const texts = (status) =>
        readBoard(root)
          .cards(status)
          .map((card) => card.text);
      const [before, oldTodo, oldDone] = [filesOf(root), texts("todo"), texts("done")];
      const at = number % (oldTodo.length || 1);
      const card = readBoard(root).cards("todo")[at];
      fc.pre(action === "add" || card?.error === null);

      await editBoard(root, (edit) => {
        if (action === "add") edit.add("todo", { text: "New", criteria: ["Works"] });
        if (action === "done") edit.change(card, { status: "done" });
        if (action === "delete") edit.remove(card);
        if (action === "note") edit.change(card, { note: { kind: "BLOCKED", text: "Why" } });
        if (action === "id") edit.change(card, { id: "k3f9x2" });
        if (action === "reword") edit.change(card, { text: "Other", criteria: [] });
        recordUndo(root, action, edit.journal.steps);
      });

      const expected = {
        add: [...oldTodo, "New\n- Works"],
        done: oldTodo.toSpliced(at, 1),
        delete: oldTodo.toSpliced(at, 1),
        note: oldTodo.toSpliced(at, 1, expect.stringMatching(/BLOCKED [\d-]+: Why$/)),
        id: oldTodo,
        reword: oldTodo.toSpliced(at, 1, "Other"),
      };
      expect(texts("todo")).toEqual(expected[action]);
      expect(texts("done")).toEqual(action === "done" ? [card.text, ...oldDone] : oldDone);

      const after = filesOf(root);
      const { start, end } = action === "add" ? { start: 0, end: 0 } : card.entry.span;
      const rest = { ...before, "todo.md": before["todo.md"].slice(0, start) + before["todo.md"].slice(end) };
      const linesOf = (text: string) => text.replace(/^\xEF\xBB\xBF/, "").match(/[^\n]*\n|[^\n]+/g) ?? [];
      for (const name of ["todo.md", "done.md"]) {
        const ending = /\r\n/.test(before[name]) ? "\r\n" : "\n";
        const closed = (text: string) => (/[^\n\xBF]$/.test(before[name]) ? text + ending : text);
        const kept = linesOf(rest[name]).map((one) => (one.endsWith("\n") ? one : one + ending));
        expect(isSubsequence(kept, linesOf(closed(after[name]))), JSON.stringify(after[name])).toBe(true);
        expect(after[name].startsWith("\xEF\xBB\xBF")).toBe(before[name].startsWith("\xEF\xBB\xBF"));
      }

      await editBoard(root, (edit) => undo(edit, () => {}));
      expect([texts("todo"), texts("done")]).toEqual([oldTodo, oldDone]);
    }),
    runs(500),
  );
});
