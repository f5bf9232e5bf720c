/** The one door through which text from outside reaches the board. */
import { isDone } from "../../machines/rules/task.ts";
import { Failure } from "../../runtime/errors.ts";
import { newTaskId, type Change, type Draft } from "../board/board.ts";
import type { StoredCard } from "../board/card.ts";
import { digest } from "../board/digest.ts";
import { isSourceKey } from "../board/options.ts";
import type { StoredBoard } from "../board/shelf.ts";
import { editBoard } from "../board/write.ts";
import { type Env, redactor } from "../redact.ts";
import { oneLine, wordingOf, type OutsideItem, type Wording } from "./neutral.ts";
import { readSeen, writeSeen } from "./seen.ts";

/** The last three say why a card was left as a person, or a run, has it. */
export type Outcome = "added" | "updated" | "unchanged" | "edited" | "started" | "deleted";

export interface Taken {
  source: string;
  outcome: Outcome;
  /** The card's. For one that was deleted, the id that it had. */
  id: string;
  title: string;
}

export interface Terms {
  /** New cards go to Todo rather than Backlog. */
  trusted?: boolean;
  /** Brings back what was deleted. */
  again?: boolean;
  /** Holds further secrets to mask, beside this process's own. */
  env?: Env;
}

const digestOf = ({ text, criteria }: Wording): string => digest(JSON.stringify([text, criteria])).slice(0, 10);

/** The cards that were taken in, without their follow-ups, by source. Of two copies, the first. */
export function cardsBySource(board: StoredBoard): Map<string, StoredCard> {
  const found = new Map<string, StoredCard>();
  for (const card of board.all()) {
    const { source, digest } = card.options;
    if (source && digest && !found.has(source)) found.set(source, card);
  }
  return found;
}

const isStarted = (card: StoredCard): boolean =>
  card.status === "doing" || isDone(card) || card.session !== null || card.claim !== null || card.subtasks !== null;

function outcomeFor(card: StoredCard, wording: Wording): Outcome {
  if (card.options.digest === digestOf(wording)) return "unchanged";
  if (isStarted(card)) return "started";
  const isAsTaken = card.options.digest === digestOf({ text: card.description, criteria: [...card.criteria] });
  // Were it now a command, new text would be a new command.
  return isAsTaken && !card.error && card.options.type !== "command" ? "updated" : "edited";
}

function requireKey(source: string): string {
  if (isSourceKey(source)) return source;
  const message = `"${oneLine(source, 80)}" cannot name a source.`;
  throw new Failure("usage", message, "Give a kind, a colon and up to 400 printable characters.");
}

/** Returns one entry for each source, in the order given. Of items with the same source, the last counts. */
export async function takeIn(root: string, items: readonly OutsideItem[], terms: Terms = {}): Promise<Taken[]> {
  const redact = redactor([process.env, terms.env ?? {}]);
  const wordings = new Map(items.map((item) => [requireKey(item.source), wordingOf(item, redact)]));
  return editBoard(root, (editor) => {
    // Without it, a card that was deleted would look like one that was never there.
    const seen = readSeen(root);
    const cards = cardsBySource(editor.board);
    const ids = new Set([...seen.values(), ...editor.board.all().map(({ id }) => id)]);
    const freshId = (id = newTaskId()): string => (ids.has(id) ? freshId() : (ids.add(id), id));
    const drafts: Draft[] = [];
    const changes: [StoredCard, Change][] = [];

    const taken = [...wordings].map(([source, wording]): Taken => {
      const title = wording.text.split("\n", 1)[0] ?? "";
      const options = { source, digest: digestOf(wording) };
      const card = cards.get(source);
      const earlier = seen.get(source);
      if (!card && earlier && !terms.again) return { source, outcome: "deleted", id: earlier, title };
      const id = card?.id ?? freshId();
      const outcome = card ? outcomeFor(card, wording) : "added";
      if (!card) drafts.push({ id, ...wording, options });
      else if (outcome === "updated") changes.push([card, { id, ...wording, options, think: false }]);
      else if (card.id === null && !card.error) changes.push([card, { id }]);
      return { source, outcome, id, title };
    });

    editor.changeAll(changes);
    if (drafts.length > 0) editor.addAll(terms.trusted ? "todo" : "backlog", drafts);
    // After the board: a crash between the two must not make a card that was never written look deleted.
    const news = taken.filter(({ source, id }) => seen.get(source) !== id);
    for (const { source, id } of news) seen.set(source, id);
    if (news.length > 0) writeSeen(root, seen);
    return taken;
  });
}
