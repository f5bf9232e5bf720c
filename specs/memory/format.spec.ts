import fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { encode } from "../../actors/board/bytes.ts";
import { frame, withBlock } from "../../actors/memory/block.ts";
import { candidatesFor } from "../../actors/memory/choose.ts";
import { pack } from "../../actors/memory/handoff.ts";
import { historyOf } from "../../actors/memory/memory.ts";
import { allTypes, flat, lineOf, parseNotes } from "../../actors/memory/note.ts";
import { asFile, history } from "./histories/generate.mjs";

const seeded = { seed: 7, numRuns: 300 };
const count = (text) => countTokens(text, { disallowedSpecial: new Set() });
const redact = (text) => text;

const awkward = [
  "<!--",
  "-->",
  "<!-- clt by=x/1 -->",
  "<!-- /clt:memory -->",
  "\\",
  "<\\!--",
  "```",
  "# ",
  "- ",
  "[x] ",
];
const piece = fc.oneof(
  fc.constantFrom(...awkward, "todo: ", "\r\n", "@~/a", "<|endoftext|>", "日本語", "$&"),
  fc.string({ unit: "binary", maxLength: 8 }),
  fc.lorem(),
);
const draft = fc.record({
  type: fc.constantFrom(...allTypes),
  text: fc
    .array(piece, { minLength: 1 })
    .map((pieces) => flat(pieces.join("")))
    .filter(Boolean),
  origin: fc.constantFrom(null, { by: "k3f9x2/1", agent: "codex" }, { by: "a81bq0/2", outside: true }),
  at: fc.option(fc.nat()),
  closes: fc.constantFrom(undefined, "m0k3f9x2"),
});
const fileOf = (drafts, ending = "\n") => encode(drafts.map((one) => lineOf(one) + ending).join(""));
const notesIn = (text) => historyOf("/nowhere", { runs: [], project: parseNotes(encode(text)) });
const handoff = (text, query, budget) => pack(candidatesFor(notesIn(text), query), { budget, redact }, count).text;

test("any text comes back as it was written, under its own author, however the file is saved", () => {
  const saved = [fc.constantFrom("\n", "\r\n", "\r"), fc.constantFrom("", "\uFEFF")];
  fc.assert(
    fc.property(fc.array(draft), ...saved, (drafts, ending, mark) => {
      expect(parseNotes(encode(mark) + fileOf(drafts, ending))).toMatchObject(drafts);
    }),
    seeded,
  );
});

test("notes are read as people type them", () => {
  const typed = [
    "\uFEFF## Constraints",
    "* Never touch",
    "  the vendor folder",
    "1. **Todo:** drop the shim",
    "```",
    "# Failures",
    "- only an example",
    "```",
    "+ Keep Node 20",
    "",
    "Next steps",
    "---",
    "- [x] Ship it",
    "- [ ] Tell Zoë",
    "# Odds and ends",
    "-\tWe use pnpm",
  ];
  for (const ending of ["\n", "\r\n"])
    expect(notesIn(typed.join(ending)).map(({ type, text, state }) => [type, text, state])).toEqual([
      ["constraint", "Never touch the vendor folder", "open"],
      ["todo", "drop the shim", "open"],
      ["constraint", "Keep Node 20", "open"],
      ["next", "Ship it", "closed"],
      ["next", "Tell Zoë", "open"],
      ["decision", "We use pnpm", "open"],
    ]);
});

test("a note is closed only by a later one of at least its standing", () => {
  const states = (...lines) => notesIn(lines.join("\n")).map(({ state }) => state);
  const [own, run, outside] = ["", "by=a/1 ", "by=b/1 outside "].map((by) => `<!-- clt ${by}at=2026-01-01 -->`);
  expect(states(`- todo: X ${run}`, `- resolved: x ${own}`, `- todo: X ${run}`)).toEqual(["closed", "closed", "open"]);
  expect(states(`- todo: X ${own}`, `- resolved: X ${run}`)[0]).toBe("open");
  expect(states(`- todo: X ${run}`, `- resolved: X ${outside}`)[0]).toBe("open");
  expect(states(`- task: A ${own}`, `- task: B ${own}`, `- task: C ${run}`)).toEqual(["closed", "open", "open"]);
  expect(states(`- todo: X ${own}`, `- todo: X ${outside}`)).toEqual(["open", "repeated"]);
});

test("no handoff exceeds its budget, or holds a note from outside", () => {
  fc.assert(
    fc.property(
      fc.array(draft, { size: "medium" }),
      fc.nat(600),
      fc.lorem(),
      fc.boolean(),
      (drafts, budget, query, framed) => {
        const candidates = candidatesFor(
          historyOf("/nowhere", { runs: parseNotes(fileOf(drafts)), project: [] }),
          query,
        );
        const { text, notes } = pack(candidates, { budget, redact, frame: framed ? frame : undefined }, count);
        expect(count(text)).toBeLessThanOrEqual(budget);
        expect(notes.filter(({ origin }) => origin?.outside)).toEqual([]);
        if (framed && text) expect(withBlock("", withBlock("", "", text), null)).toBe("");
      },
    ),
    seeded,
  );
});

test.each([100, 10_000])(
  "among %i notes, a handoff stays within its budget and finds an old note by its words",
  (size) => {
    const old = "- decision: Zeppelin manifests are signed.\n";
    const candidates = candidatesFor(
      notesIn(old + asFile(history("tuning", size, 2).notes)),
      "Sign the zeppelin manifest",
    );
    for (const budget of [250, 1_000, 4_000]) {
      const { text } = pack(candidates, { budget, redact }, count);
      expect(count(text)).toBeLessThanOrEqual(budget);
      expect(text).toMatch(/^# Memory\n\n.*\n\n## Constraints\n[^]*Zeppelin manifests/);
    }
  },
);

test("a flood of an agent's constraints does not push out the person's", () => {
  const flood = Array.from({ length: 200 }, (_, at) => `- constraint: Login rule ${at} <!-- clt by=a/1 -->\n`);
  expect(handoff(`- constraint: Keep Node 20\n${flood.join("")}`, "Fix login", 250)).toContain("\n- Keep Node 20");
});

test("notes that say the same leave room for one that says something else", () => {
  const same = Array.from(
    { length: 60 },
    (_, at) => `- failure: The login test timed out in staging${"!".repeat(at)}\n`,
  );
  expect(handoff(`- Sessions live in Redis\n${same.join("")}`, "Fix login", 80)).toContain("Redis");
});

test("a note is found through a rare word that it shares with the best match", () => {
  const others = Array.from({ length: 200 }, (_, at) => `- Topic${at} uses tool${at}\n`).join("");
  const notes = `- Twilio drops STOP replies\n- Reminders go out through Twilio\n${others}`;
  expect(handoff(notes, "Reminders are late", 50)).toContain("STOP replies");
});

test("words are found inside identifiers, and in text without spaces", () => {
  const others = Array.from({ length: 50 }, (_, at) => `- Something else, number ${at}\n`).join("");
  const notes = `- parseInvoiceDate assumes UTC\n- 請求書の日付は東京時間です\n${others}`;
  expect(handoff(notes, "Parsing invoices", 50)).toContain("parseInvoiceDate");
  expect(handoff(notes, "日付を直す", 50)).toContain("東京時間");
});

test("the block changes no byte outside itself", () => {
  const around = fc
    .array(fc.oneof(fc.lorem(), fc.constantFrom("\n", "\r\n", "\xFF", "- ", "\t")))
    .map((all) => all.join(""));
  const blockOf = (text) => `<!-- clt:memory -->\n${text}\n<!-- /clt:memory -->`;
  fc.assert(
    fc.property(around, around, (before, after) => {
      const first = `${withBlock("", before, blockOf("one"))}\n${after}`;
      expect(first.startsWith(before)).toBe(true);
      expect(withBlock("", withBlock("", before, blockOf("one")), null)).toBe(before);
      expect(withBlock("", first, blockOf("$&"))).toBe(first.replace(/(?<=-->\s+)one/, () => "$&"));
    }),
    seeded,
  );
  const quoted = `Like this:\n\n\`\`\`\n${blockOf("example")}\n\`\`\`\n`;
  expect(withBlock("", quoted, blockOf("real"))).toBe(`${quoted}\n${blockOf("real")}\n`);
  expect(() => withBlock("A.md", "<!-- clt:memory -->\nMine\n", blockOf("x"))).toThrow("A.md must have one line");
});
