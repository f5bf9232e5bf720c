import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test, vi } from "vitest";
import { readOverview } from "../../actors/operations/board/overview.ts";
import { arrange, shownColumns } from "../../ui/board/columns.ts";
import { diffRows } from "../../actors/operations/review/patch.ts";
import { keymap } from "../../ui/board/keys/index.ts";
import { emptyLog, initialState, selectedCard } from "../../ui/board/state.ts";
import { view } from "../../ui/board/views/frame.ts";
import { loadLaterPages } from "../../ui/board/views/later.ts";
import { edited, fieldKeys, fieldOf, fieldRows } from "../../ui/terminal/field.ts";
import { bindingFor } from "../../ui/terminal/keymap.ts";
import { fit, slice, spansOf, textOf } from "../../ui/terminal/line.ts";
import { columnNames } from "../../ui/wording.ts";
import { scratch } from "../board/scratch.ts";

await loadLaterPages();
const laterPages = ["workflow", "lanes", "lane", "schedules"];

const runs = (numRuns: number) => ({ seed: Number(process.env.CLT_SEED ?? 1), numRuns });

const pieces = [
  "word",
  "a",
  " ",
  " ",
  "修复",
  "🚀",
  "👩‍👩‍👧",
  "e\u0301",
  "\t",
  "\x1b[31m",
  "\x1b]52;c;eA==\x07",
  "\x9b",
  "\u202e",
  "%s^r",
  "x".repeat(70),
];
const line = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(""));
const text = fc.array(line, { maxLength: 4 }).map((lines) => lines.join("\n"));

test("a line is fitted and sliced to exactly the width asked for", () => {
  fc.assert(
    fc.property(text, fc.nat(40), fc.nat(40), (given, from, width) => {
      const whole = fit([given, { sgr: 1, text: given }], from + width);
      expect(stringWidth(textOf(whole))).toBe(from + width);
      expect(stringWidth(textOf(slice(whole, from, from + width)))).toBe(width);
    }),
    runs(300),
  );
});

test("a field's cursor stays in its text and in sight, whatever is pressed", () => {
  const key = fc
    .constantFrom(...fieldKeys.flatMap(({ keys }) => keys))
    .map((key) => ({ kind: "key", key, isCharacter: false }));
  const inputs = fc.array(
    fc.oneof(
      key,
      key,
      text.map((text) => ({ kind: "paste", text })),
    ),
    { maxLength: 20 },
  );
  fc.assert(
    fc.property(inputs, fc.integer({ min: 8, max: 40 }), (all, width) => {
      const field = all.reduce((sofar, input) => edited(sofar, input) ?? sofar, fieldOf());
      expect(field.text.slice(0, field.at).isWellFormed() && field.at <= field.text.length).toBe(true);
      expect(spansOf(fieldRows(field, width, 3)).filter((span) => span.cursor)).toHaveLength(1);
    }),
    runs(200),
  );
});

const phases = ["queued", "running", "resting", "paused", "held", "review", "blocked", "stopped"];
const spent = fc.option(fc.record({ tokens: fc.nat(), dollars: fc.option(fc.nat(900).map((cents) => cents / 100)) }), {
  nil: undefined,
});

const situation = fc.record({
  todo: fc.array(line, { maxLength: 30 }),
  started: fc.array(fc.record({ title: line, phase: fc.constantFrom(...phases), reason: text, spent }), {
    maxLength: 5,
  }),
  page: fc.constantFrom("board", "board", "details", "review", "projects", "models", ...laterPages),
  column: fc.constantFrom(...columnNames),
  row: fc.integer({ min: -1, max: 30 }),
  dialog: fc.constantFrom(null, null, null, "prompt", "confirm", "search", "help"),
  words: text,
  hasLog: fc.boolean(),
  offset: fc.nat(50),
  size: fc.oneof(
    fc.record({ width: fc.integer({ min: 1, max: 200 }), height: fc.integer({ min: 1, max: 60 }) }),
    fc.constant({ width: 80, height: 24 }),
  ),
});

function stateFor({ todo, started, page, column, row, dialog, words, hasLog, offset }) {
  const root = scratch({
    "todo.md": todo.map((title) => `- T${title}\n  - ${title}\n`).join(""),
    "doing.md": started.map(({ title }, at) => `- D${title} <!-- clt id=t${at} -->\n`).join(""),
  });
  vi.stubEnv("CLT_AGENT_STATE_DIR", `${root}/state`);
  const tasks = started.map((task, at) => ({
    ...task,
    id: `t${at}`,
    until: 90_000,
    startedAt: 0,
    generation: 1,
    ...(at % 2 === 1 && { workflow: { name: words, step: words }, question: { text: words, options: todo } }),
  }));
  const step = { kind: "command", text: words, on: { passed: "@land", failed: "one" } };
  const run = { number: 1, step: "one", steps: todo.map((result) => ({ step: "one", result, at: 0 })) };
  const status = { tasks, working: true, problem: null };
  const state = Object.assign(initialState(root, "/home/sam", 60_000), {
    ...{ page, column, status, overview: readOverview(root, status), showsBacklog: column === "backlog" },
    dialog: dialog && {
      kind: dialog,
      title: words,
      question: words,
      options: todo.slice(0, 10),
      field: fieldOf(words),
    },
    offsets: Object.fromEntries([...columnNames, "page", "help", "summary", "across"].map((name) => [name, offset])),
    actions: { [root]: { t0: words } },
    log: hasLog
      ? { ...emptyLog(), task: { root, id: "t0", title: words }, lines: todo.map((text) => ({ kind: "output", text })) }
      : null,
    diff: {
      rows: diffRows(`diff --git a/x b/x\n@@ -1 +1 @@\n${todo.map((text) => `+${text}`).join("\n")}`),
      problem: null,
    },
    projects: todo.map((name) => ({
      root: name,
      name,
      registered: true,
      paused: false,
      todo: 1,
      doing: null,
      tasks,
      settings: null,
      problem: words,
    })),
    catalog: {
      defaults: { user: words },
      providers: todo.map((name) => ({
        name,
        url: words,
        key: name,
        models: todo.map((id) => ({ id, effort: "low" })),
      })),
    },
    course: { workflow: { name: "flow", start: "one", steps: { one: step }, run }, steps: ["one"] },
    lanes: todo.map((name) => ({
      ...{ name, state: "paused", reason: words, options: { model: words }, warning: words },
      tasks: tasks.map(({ title }) => ({ title, state: "ready" })),
    })),
    schedules: {
      schedules: todo.map((name) => ({ name, schedule: { cron: name, prompt: words }, approved: true, next: 0 })),
      obstacle: { reason: words },
    },
    needs: tasks.map(({ title, reason, phase }) => ({ root, project: title, title, reason, state: phase })),
  });
  state.rows[column] = row;
  arrange(state, undefined);
  return state;
}

test("every view fills the screen exactly, lets no control character through, shows the selection, and is pure", () => {
  fc.assert(
    fc.property(situation, (given) => {
      const state = stateFor(given);
      const { width, height } = given.size;
      const frozen = Object.freeze({ ...state, offsets: Object.freeze(state.offsets) });
      const { lines, offsets } = view(frozen, given.size);
      const rows = lines.map(textOf);
      expect(rows).toHaveLength(height);
      for (const row of rows) expect(stringWidth(row)).toBeLessThanOrEqual(width);
      expect(rows.join("")).not.toMatch(/[\p{Cc}\u202e]/u);
      // A frame drawn again from where this one scrolled to is the same frame.
      expect(view({ ...frozen, offsets }, given.size).lines.map(textOf)).toEqual(rows);
      const hasRoom = state.page === "board" && !state.dialog && width >= 20 && height >= 12;
      if (hasRoom && selectedCard(state)) expect(rows.join("")).toContain("▌");
      expect(shownColumns(state, width)).toContain(state.column);
    }),
    runs(350),
  );
});

test("a cost shows only when it is known, and an unknown price is never zero", () => {
  const shown = (spent: unknown) => {
    const started = [{ title: "Task", phase: "running", reason: "codex is working.", spent }];
    const state = stateFor({
      todo: [],
      started,
      page: "board",
      column: "todo",
      row: 0,
      dialog: null,
      words: "",
      hasLog: false,
      offset: 0,
    });
    return view(state, { width: 120, height: 24 }).lines.map(textOf).join("\n");
  };
  expect(shown(undefined)).toMatch(/codex is working[^]*│ +1m 0s +│/);
  expect(shown(undefined)).not.toMatch(/\$|tokens/);
  expect(shown({ tokens: 12_340, dollars: null })).toContain("12.3k tokens");
  expect(shown({ tokens: 12_340, dollars: null })).not.toContain("$");
  expect(shown({ tokens: 12_340, dollars: 0.416 })).toContain("$0.42");
});

test("no key of a page is hidden for good by an earlier one", () => {
  const given = { todo: ["a"], started: [], column: "todo", row: 0, dialog: null, words: "", hasLog: false, offset: 0 };
  for (const page of ["board", "details", "review", "projects", "models", ...laterPages]) {
    const state = stateFor({ ...given, page });
    const bindings = keymap
      .filter((section) => section.active(state) && section.title !== "Everywhere")
      .flatMap((section) => section.bindings);
    for (const binding of bindings.filter(({ when }) => when?.(state) ?? true)) {
      const winners = binding.keys.map((key) => bindingFor(keymap, state, key));
      expect(
        winners.some((winner) => winner === binding || winner?.when),
        `${page}: ${binding.help}`,
      ).toBe(true);
    }
  }
});

test("a patch is read into numbered rows, even where its lines look like headers", () => {
  const patch = [
    "diff --git a/a b/c.txt b/a b/c.txt",
    "index 1..2 100644",
    "--- a/a b/c.txt",
    "+++ b/a b/c.txt",
    "@@ -7,2 +7,2 @@ in here",
    " same",
    "--- gone",
    "+++ come",
    "\\ No newline at end of file",
    "diff --git a/old b/new",
    "Binary files differ",
    "",
  ];
  expect(diffRows(patch.join("\n"))).toEqual([
    { kind: "file", text: "a b/c.txt", added: 1, removed: 1 },
    { kind: "hunk", text: "in here" },
    { kind: "same", text: "same", line: 7 },
    { kind: "removed", text: "-- gone", line: 8 },
    { kind: "added", text: "++ come", line: 8 },
    { kind: "remark", text: "No newline at end of file" },
    { kind: "remark", text: "" },
    { kind: "file", text: "old → new", added: 0, removed: 0 },
    { kind: "remark", text: "Binary files differ" },
  ]);
});
