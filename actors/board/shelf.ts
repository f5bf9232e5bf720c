import { places, type Card, type Place } from "../../machines/rules/task.ts";
import { Failure } from "../../runtime/errors.ts";
import type { TaskRef } from "../operations/operation.ts";
import type { Board } from "./board.ts";
import type { StoredCard } from "./card.ts";
import { markOf } from "./column.ts";
import { FolderColumn } from "./folder-column.ts";
import { locate, locateNew, tasksFolder } from "./layout.ts";
import { MarkdownColumn } from "./markdown-column.ts";

/** The statuses in one folder: the project's `tasks`, or a goal's own. Each is read when it is first wanted. */
export class Shelf {
  private readonly columns = new Map<Place, MarkdownColumn | FolderColumn>();

  constructor(
    readonly board: StoredBoard,
    readonly folder: string,
    readonly parent: StoredCard | null,
  ) {}

  column(place: Place): MarkdownColumn | FolderColumn {
    let column = this.columns.get(place);
    if (!column) {
      const location = locate(this.folder, place) ?? locateNew(this.folder, place);
      column = new (location.isFolder ? FolderColumn : MarkdownColumn)(this, place, location);
      this.columns.set(place, column);
    }
    return column;
  }

  cards(): StoredCard[] {
    return places.flatMap((place) => this.column(place).cards());
  }

  nest(folder: string, parent: StoredCard): Shelf {
    return new Shelf(this.board, folder, parent);
  }

  /** Makes the next use read the disk again. */
  forget(place?: Place): void {
    if (place) this.columns.delete(place);
    else this.columns.clear();
    this.board.changed();
  }

  /** Reads every file now, and returns this shelf with all those inside it. */
  load(): Shelf[] {
    const inner = places.flatMap((place) => {
      const column = this.column(place);
      return column instanceof FolderColumn ? column.cards().flatMap((card) => card.nested?.load() ?? []) : [];
    });
    return [this, ...inner];
  }

  isUnchanged(): boolean {
    return places.every((place) => (locate(this.folder, place)?.stamp ?? "") === this.column(place).location.stamp);
  }
}

/** A position as someone saw it, with the card's revision then and, if it is a file, its name. */
export type PinnedRef = Exclude<TaskRef, { id: string }> & { revision: string; file?: string };

/** Cards above it may have come or gone since, which is no reason to refuse. */
function findPinned(column: MarkdownColumn | FolderColumn, { index, revision, file }: PinnedRef): StoredCard {
  const isIt = (card: StoredCard) => markOf(card).name === file && card.revision === revision;
  const there = index <= column.size ? column.card(index - 1) : undefined;
  const found = there && isIt(there) ? there : column.cards().find(isIt);
  if (found) return found;
  throw new Failure("stale", "That task has changed or moved since it was shown.", "Nothing was done to it.");
}

export class StoredBoard implements Board {
  readonly top: Shelf;
  private everyCard?: StoredCard[];
  private ids?: Map<string, StoredCard[]>;

  constructor(readonly root: string) {
    this.top = new Shelf(this, tasksFolder(root), null);
  }

  cards(status: Place): readonly StoredCard[] {
    return this.top.column(status).cards();
  }

  all(): readonly StoredCard[] {
    if (this.everyCard) return this.everyCard;
    const cards: StoredCard[] = [];
    const collect = (card: StoredCard): void => {
      cards.push(card);
      if (card.entry.form === "file") card.subtasks?.forEach(collect);
    };
    for (const place of places) this.cards(place).forEach(collect);
    return (this.everyCard = cards);
  }

  find(ref: TaskRef): StoredCard {
    if ("id" in ref) return this.named(ref.id);
    const parent = ref.parent && this.find(ref.parent);
    const shelf = parent ? parent.nested : this.top;
    const list = parent ? `clt list --parent ${addressOf(parent)}` : `clt list ${ref.status}`;
    if (!shelf) throw new Failure("not-found", `"${parent?.title}" has no subtasks.`, "Add one with clt add --parent.");
    const column = shelf.column(ref.status);
    if ("revision" in ref) return findPinned(column, ref as PinnedRef);
    if (ref.index >= 1 && ref.index <= column.size) return column.card(ref.index - 1);
    const message =
      ref.index < 1
        ? "Task index must be 1 or greater."
        : `Task index ${ref.index} out of range. Only ${column.size} tasks found in ${ref.status}.`;
    throw new Failure("not-found", message, `See them with: ${list}`);
  }

  byId(id: string): StoredCard | undefined {
    return this.withId(id)[0];
  }

  withId(id: string): readonly StoredCard[] {
    if (!this.ids) {
      const ids = new Map<string, StoredCard[]>();
      for (const card of this.all()) {
        const own = card.id;
        if (own !== null && !ids.get(own)?.push(card)) ids.set(own, [card]);
      }
      this.ids = ids;
    }
    return this.ids.get(id) ?? [];
  }

  changed(): void {
    this.everyCard = this.ids = undefined;
  }

  /** By its id, or else by a name that the original gave it. */
  private named(name: string): StoredCard {
    const matches = this.all().filter((card) => card.entry.bytes.includes(name) && card.names.includes(name));
    const [card, twin] = matches;
    if (!card) throw new Failure("not-found", `No task has the id ${name}.`, "See the ids with: clt list");
    if (!twin) return card;
    const message = `More than one task is called ${name}: ${matches.slice(0, 5).map(addressOf).join(", ")}.`;
    throw new Failure("ambiguous", message, "Name the one you mean by its status and index.");
  }
}

/** As it is typed on the command line: `todo 2`, or `doing 1.todo.2` for a subtask. */
export const addressOf = (card: Card): string =>
  card.parent ? `${addressOf(card.parent)}.${card.status}.${card.index}` : `${card.status} ${card.index}`;
