import type { CardOptions, Place } from "../../machines/rules/task.ts";
import { decode } from "./bytes.ts";
import { StoredCard } from "./card.ts";
import type { Entry } from "./entry.ts";
import type { Shelf } from "./shelf.ts";
import { titleOf } from "./words.ts";

const oneLine = String.raw`([^\s\0<\\[*+-][^\0\r\n<\\]{0,4000})(?: <!-- clt id=([A-Za-z0-9][\w-]{0,63}) -->)?\r?\n$`;
const plainItem = new RegExp(`^[-*+] ${oneLine}`);
const plainFile = new RegExp(`^${oneLine}`);
const mayMeanMore = /(?:clt|codex|claude|copilot|note|dependencies|\d-\d\d\**):|\/think|&#|\uFFFD|^\s|\s$/i;
const noOptions: CardOptions = Object.freeze({});
const none: readonly string[] = [];

/** The card for an entry. */
export function cardFor(shelf: Shelf, place: Place, index: number, entry: Entry): StoredCard {
  const isItem = entry.form === "item";
  const match = isItem && entry.span.conflict !== null ? null : (isItem ? plainItem : plainFile).exec(entry.bytes);
  const line = match?.[1] && decode(match[1]);
  if (!line || mayMeanMore.test(line)) return new StoredCard(shelf, place, index, entry);
  return new PlainCard(shelf, place, index, entry, line, match[2] ?? null);
}

/**
 * One line of words, with at most an id: most of any large board. It gives the same answers as a `StoredCard`, which a
 * spec checks, and gives them without parsing, which halves the time to list ten thousand.
 */
class PlainCard extends StoredCard {
  constructor(
    shelf: Shelf,
    place: Place,
    index: number,
    entry: Entry,
    private readonly line: string,
    private readonly ownId: string | null,
  ) {
    super(shelf, place, index, entry);
  }

  override get id() {
    return this.ownId;
  }
  override get title() {
    return titleOf(this.line);
  }
  override get text() {
    return this.line;
  }
  override get body() {
    return this.line;
  }
  override get options() {
    return noOptions;
  }
  override get dependencies() {
    return none;
  }
  override get note() {
    return null;
  }
  override get session() {
    return null;
  }
  override get claim() {
    return null;
  }
  override get stopped() {
    return false;
  }
  override get ticked() {
    return false;
  }
  override get fault() {
    return null;
  }
}
