import type { Place } from "../../machines/rules/task.ts";
import type { StoredCard } from "./card.ts";
import type { Entry } from "./entry.ts";
import type { Location } from "./layout.ts";
import { cardFor } from "./plain-card.ts";
import type { Shelf } from "./shelf.ts";

/** Enough to know a card again: its bytes and, if it is a file, its name. */
export interface Mark {
  bytes: string;
  name?: string;
}

export const markOf = ({ entry }: StoredCard): Mark =>
  entry.form === "file" ? { bytes: entry.bytes, name: entry.name } : { bytes: entry.bytes };

/** One status of one board. Positions count from 0. */
export abstract class Column {
  private made: StoredCard[] = [];
  private isComplete = false;

  constructor(
    readonly shelf: Shelf,
    readonly place: Place,
    public location: Location,
  ) {}

  abstract get size(): number;

  /** The positions of the cards that bear this mark. */
  abstract positionsOf(mark: Mark): number[];

  /** Takes a card out of this view of the column. The disk does not change. */
  abstract drop(position: number): void;

  protected abstract entry(position: number): Entry;

  card(position: number): StoredCard {
    return (this.made[position] ??= cardFor(this.shelf, this.place, position + 1, this.entry(position)));
  }

  cards(): readonly StoredCard[] {
    if (!this.isComplete) for (let position = 0, { size } = this; position < size; position++) this.card(position);
    this.isComplete = true;
    return this.made;
  }

  /** Of the cards with exactly these bytes, the one nearest to where it was. */
  recognise(mark: Mark, position: number, isFree?: (card: StoredCard) => boolean): StoredCard | undefined {
    const positions = this.positionsOf(mark).sort((a, b) => Math.abs(a - position) - Math.abs(b - position));
    return positions
      .map((at) => this.card(at))
      .find((card) => card.entry.bytes === mark.bytes && isFree?.(card) !== false);
  }

  holds(card: StoredCard): boolean {
    return this.made[card.index - 1] === card;
  }

  protected changed(): void {
    this.made = [];
    this.isComplete = false;
    this.shelf.board.changed();
  }
}
