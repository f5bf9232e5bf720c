/** Notices when an agent in the checkout changes what the board lets run, or how it has work judged. */
import { holdsCommand, type Card } from "../../machines/rules/task.ts";
import type { Work } from "../../machines/rules/work.ts";
import type { BoardEdit } from "../board/board.ts";
import { choosesForItself, isOpen, termsOf, traceOf, type Trace } from "../state/card-terms.ts";
import { openLedger, readLedger } from "../state/vouching.ts";

type Guard = Work["guard"];

export const listedMax = 20;

/** How much of the task's ledger its guard has taken in. */
const vouchesRead = "card:read";

export const isCardKey = (key: string): boolean => key.startsWith("card:");

/** A term that has come, or one that has gone, with its `trace`. `card` is the one that must not start by itself. */
interface Difference {
  key: string;
  trace?: Trace;
  card?: Card;
  label: string;
}

const labelOf = (card: Card): string =>
  `the ${holdsCommand(card) ? "command " : card.options.type === "gate" ? "gate " : ""}card "${card.title}"`;

/** The terms as they would stand if only clt had written to the board. */
function expectedTerms({ root, id, guard }: Work): Map<string, Trace> {
  const taken = Object.entries(guard).filter(([key, trace]) => isCardKey(key) && trace.startsWith("{"));
  const terms = new Map(taken.map(([key, trace]) => [key, JSON.parse(trace) as Trace]));
  for (const [key, trace] of readLedger(root, id).slice(Number(guard[vouchesRead] ?? 0))) {
    if (trace) terms.set(key, trace);
    else terms.delete(key);
  }
  return terms;
}

/** A new card that only asks for more care is harmless, and so is the loss of a whole card, unless it is a gate. */
function differences(work: Work, cards: readonly Card[]): Difference[] {
  const [expected, now] = [expectedTerms(work), termsOf(cards, work.run?.plan.source !== undefined)];
  const open = cards.filter(isOpen);
  const come = [...now].flatMap(([key, { kind, card }]) =>
    kind !== "hold" && !expected.has(key) && (kind === "text" || choosesForItself(card))
      ? [{ key, card, label: labelOf(card) }]
      : [],
  );
  const gone = [...expected].flatMap(([key, trace]): Difference[] => {
    if (now.has(key) || trace.kind === "text") return [];
    const byId = open.filter(({ id }) => id !== null && id === trace.id);
    const heirs = byId.length > 0 ? byId : open.filter(({ title }) => title === trace.title);
    if (heirs.length > 0) return heirs.map((card) => ({ key, trace, card, label: labelOf(card) }));
    return trace.kind === "gate" ? [{ key, trace, label: `the gate card "${trace.title}"` }] : [];
  });
  return [...come, ...gone];
}

/** The list of what it changed is cut short, so a full one stands for everything. */
const seenDifferences = (work: Work, cards: readonly Card[]): Difference[] =>
  work.tampered.length === 0
    ? []
    : differences(work, cards).filter(
        ({ label }) => work.tampered.length >= listedMax || work.tampered.includes(label),
      );

export const changedCards = (work: Work, cards: readonly Card[]): string[] =>
  differences(work, cards).map(({ label }) => label);

/** What stands now is taken as the person's, except what this task has been seen to change. Call it under the board lock. */
export function guardCards(work: Work, cards: readonly Card[], withText: boolean): Guard {
  openLedger(work.root, work.id, withText);
  const terms = new Map([...termsOf(cards, withText)].map(([key, term]) => [key, traceOf(term)]));
  for (const { key, trace } of seenDifferences(work, cards)) {
    if (trace) terms.set(key, trace);
    else terms.delete(key);
  }
  return {
    ...Object.fromEntries([...terms].map(([key, trace]) => [key, JSON.stringify(trace)])),
    [vouchesRead]: String(readLedger(work.root, work.id).length),
  };
}

/**
 * A card that an agent planted or weakened never runs unless a person resumes it, whatever becomes of the agent's task.
 * Its own is held by its frozen plan, until the task is let go.
 */
export function stopChangedCards({ board, change }: BoardEdit, work: Work): void {
  for (const card of new Set(seenDifferences(work, board.all()).map(({ card }) => card))) {
    if (card && (card.id !== work.id || work.next.kind === "release") && !card.stopped && !card.error)
      change(card, { stopped: true });
  }
}
