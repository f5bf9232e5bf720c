import { relative } from "node:path";
import type { memoryOperations } from "../../../actors/operations/memory/index.ts";
import type { Shown } from "../../../actors/operations/memory/shown.ts";
import { thousands } from "../../wording.ts";
import { style, type Text, type Views } from "../view.ts";
import { nextLine } from "./progress.ts";

const { bold, dim, yellow } = style;

const many = (count: number, noun: string): string => `${thousands(count)} ${noun}${count === 1 ? "" : "s"}`;

const authorOf = ({ by, agent }: Shown): string =>
  [agent, by === "session" ? "in a session" : `in run ${by}`].filter(Boolean).join(" ");

const noteLine = (note: Shown): Text => [
  [dim(note.id), "  ", bold(note.type.padEnd(10)), "  "],
  note.by !== "person" && dim(`(${authorOf(note)}) `),
  note.outside && yellow("(from outside) "),
  note.state === "closed" && dim("(closed) "),
  note.text,
];

const howToKeep = (notes: readonly Shown[]): Text =>
  notes.some(({ outside }) => outside) && dim("A note from outside reaches no agent until `clt memory keep ID`.");

const capturedLines = ({ session, notes }: { session: string | null; notes: Shown[] }): Text[] => [
  `Captured ${session ?? "the summary"}: ${many(notes.length, "new note")}.`,
  ...notes.map(noteLine),
];

export const views: Views<typeof memoryOperations> = {
  "memory note": {
    lines: ({ id, type, known, closed }) => [
      known ? `That is already noted, as ${id}.` : `Noted as ${id}.`,
      closed
        ? `It closes ${closed.id}: ${closed.text}`
        : type === "resolved" && "It closes no note; name one with --closes ID.",
    ],
  },
  "memory list": {
    lines: ({ notes, total, files }, { cwd }) => [
      ...notes.map(noteLine),
      total === 0 && 'No notes. Add one with: clt memory note --type decision --text "…"',
      total > notes.length && dim(`The newest ${thousands(notes.length)} of ${thousands(total)}; --limit shows more.`),
      howToKeep(notes),
      total > 0 && dim(`Yours are in ${relative(cwd, files.project)}, and those of runs in ${files.runs}`),
    ],
  },
  "memory search": {
    lines: (notes) => [...notes.map(noteLine), notes.length === 0 ? "Nothing matches." : howToKeep(notes)],
  },
  "memory keep": {
    lines: (notes) => [...notes.map(noteLine), `${many(notes.length, "note")} kept in tasks/memory.md.`],
  },
  "memory compact": {
    lines: ({ closed, repeated, old, left }, { input }) => [
      `${input.dryRun ? "Would archive" : "Archived"} ${thousands(closed)} closed, ${thousands(repeated)} repeated ` +
        `and ${thousands(old)} old, leaving ${many(left, "note")}.`,
    ],
  },
  "memory learn": {
    lines: ({ proposals, applied }) => [
      ...proposals.flatMap(({ id, rule, times, evidence }) => [
        [dim(id), "  ", rule, dim(`  (${many(times, "time")})`)],
        ...evidence.map((text) => dim(`          ${text}`)),
      ]),
      proposals.length === 0
        ? "There is no new rule to propose."
        : applied
          ? `Added ${many(proposals.length, "constraint")} to tasks/memory.md.`
          : nextLine("clt memory learn --apply [ID…]"),
    ],
  },
  "memory tokens": {
    lines: ({ text, budget, notes, available, tokens }, { input }) => [
      input.show && text && `${text}\n`,
      `Handoff    ${many(notes, "note")}, ${thousands(tokens?.handoff ?? 0)} of ${many(budget, "token")}`,
      `Unlimited  ${many(available, "note")}, ${many(tokens?.all ?? 0, "token")}`,
      dim("Counted in o200k_base; other models' tokenizers differ."),
    ],
  },
  "memory compile": {
    lines({ path, changed, block }, { cwd }) {
      const file = relative(cwd, path);
      if (!block) return [changed ? `Took the block out of ${file}.` : `${file} has no block.`];
      const size = `${thousands(block.notes)} of ${many(block.available, "note")}, ${many(block.tokens?.handoff ?? 0, "token")}`;
      return [`${changed ? `Wrote ${file}` : `${file} is up to date`}: ${size}.`];
    },
  },
  "memory switch": {
    lines: ({ captured }) => (captured ? capturedLines(captured) : ["The session left nothing to capture."]),
    exitCode: ({ code }) => code,
  },
  "memory capture": { lines: capturedLines },
};
