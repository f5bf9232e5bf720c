/** What a board says about what runs as the person and how work is judged. */
import { holdsCommand, sourceOf, type Card } from "../../machines/rules/task.ts";
import { digestOf } from "./paths.ts";

/** One thing that the board says of one card. */
export interface Term {
  /** `gate`: that it is one. `hold`: that a gate, or its stop marker, keeps it from starting. `text`: what it asks for. */
  kind: "options" | "gate" | "hold" | "text";
  card: Card;
}

/** Those that could start without a person. */
export const isOpen = (card: Card): boolean =>
  (card.status === "todo" || card.status === "doing") && !card.ticked && (!card.parent || isOpen(card.parent));

/** Whether the card picks what runs, or can be judged more lightly than the project's settings say. A lane has options too. */
export function choosesForItself(card: Card): boolean {
  const { workflow, lane, directory, review } = card.options;
  return holdsCommand(card) || (workflow ?? lane ?? directory) !== undefined || review === false;
}

function optionsOf(card: Card): unknown[] {
  const { type, verify, workflow, review, lane, directory } = card.options;
  return [type === "agent" ? undefined : type, verify, workflow, review, lane, directory, sourceOf(card)];
}

/** A started task's own worker notices a change to its text. Any other card may have no id, and is known by its text. */
const subjectOf = (card: Card): string =>
  card.status === "doing" && card.id !== null && card.options.type !== "command" ? card.id : card.body;

/** By a key that changes with whatever the term says. `withText` is for a run that has read outside text. */
export function termsOf(cards: readonly Card[], withText: boolean): Map<string, Term> {
  const terms = new Map<string, Term>();
  const copies = new Map<string, number>();
  const note = (kind: Term["kind"], card: Card, what: unknown) => {
    const key = digestOf(JSON.stringify([kind, subjectOf(card), what]));
    copies.set(key, (copies.get(key) ?? 0) + 1);
    terms.set(`card:${key}.${copies.get(key)}`, { kind, card });
  };
  const open = (["doing", "todo"] as const).flatMap((status) =>
    cards.filter((card) => card.status === status && isOpen(card)),
  );
  const gates = open.filter((card) => card.options.type === "gate");
  const passed = new Set<Card>();
  for (const card of open) {
    const options = optionsOf(card);
    const { type, lane } = card.options;
    if (options.some((one) => one !== undefined)) note(type === "gate" ? "gate" : "options", card, options);
    if (withText && !card.stopped) note("text", card, card.status === "todo" ? card.text : null);
    if (card.stopped && choosesForItself(card)) note("hold", card, null);
    for (const gate of gates) {
      const isAhead = lane !== undefined && gate.options.lane === lane && passed.has(gate);
      if (isAhead || gate.names.some((name) => card.dependencies.includes(name))) note("hold", card, gate.body);
    }
    passed.add(card);
  }
  return terms;
}

/** What is kept of a term, which is enough to find its card again once the term is gone. */
export interface Trace {
  kind: Term["kind"];
  id: string | null;
  title: string;
}

export const traceOf = ({ kind, card: { id, title } }: Term): Trace => ({ kind, id, title });
