/** Stands in for actors/board: the same cards, with no Markdown behind them. A title names a card for good. */
import { Failure } from "../../../runtime/errors.ts";
import { world } from "../world.ts";
import { announce } from "./files.ts";

export { newTaskId } from "../../../actors/board/id.ts";

const places = ["todo", "doing", "done", "backlog", "archived"];
const blank = { id: null, parent: null, goal: false, options: {}, notes: [], session: null, stopped: false };

/** One word, as a digest is, but readable in a trace. */
export const fingerprintOf = (text) => text.replace(/\s/g, "_");

export class Board {
  records = [];
  version = 0;
  #cards = null;

  constructor(readonly root) {}

  all = () => (this.#cards ??= this.#shelf(null).flatMap(withSubtasks));
  cards = (status) => this.all().filter((card) => !card.parent && card.status === status);
  byId = (id) => this.all().find((card) => card.id === id);
  titled = (title) => this.all().find((card) => card.title === title);

  find(ref) {
    const card = "id" in ref ? this.byId(ref.id) : this.titled(ref.title);
    if (!card) throw new Failure("not-found", "There is no such task.");
    return card;
  }

  replace(records) {
    this.records = records;
    this.version++;
    this.#cards = null;
    announce(this.root);
  }

  add(status, { text, note, ...draft }, parent) {
    const record = {
      ...blank,
      ...draft,
      title: text,
      status,
      parent: parent?.title ?? null,
      notes: note ? [note] : [],
    };
    this.replace([...this.records, record]);
    return this.titled(text);
  }

  change({ title }, { note, ...fields }) {
    const changed = (old) => ({ ...old, ...fields, notes: note ? [...old.notes, note] : old.notes });
    this.replace(this.records.map((record) => (record.title === title ? changed(record) : record)));
    return this.titled(title);
  }

  remove({ title }) {
    this.replace(this.records.filter((record) => record.title !== title && record.parent !== title));
  }

  #shelf(parent) {
    const own = this.records.filter((record) => record.parent === (parent?.title ?? null));
    return places.flatMap((place) =>
      own.filter(({ status }) => status === place).map((record, at) => this.#card(record, at + 1, parent)),
    );
  }

  #card({ id, title, status, goal, options, notes, session, stopped }, index, parent) {
    const text = [title, ...notes.map((note) => `${note.kind ?? "NOTE"}: ${note.text}`)].join(" ");
    const card = {
      id,
      title,
      status,
      options,
      session,
      stopped,
      index,
      parent,
      text,
      body: title,
      fingerprint: fingerprintOf(text),
      note: notes.findLast(({ kind }) => kind) ?? null,
      names: id === null ? [] : [id],
      dependencies: options.after ?? [],
      criteria: [],
      claim: null,
      ticked: false,
      error: null,
      subtasks: null,
    };
    if (goal) card.subtasks = this.#shelf(card);
    return card;
  }
}

export const withSubtasks = (card) => [card, ...(card.subtasks ?? []).flatMap(withSubtasks)];

export const readBoard = (root) => world.projects.get(root).board;
export const addressOf = (card) => card.title;
export const boardFolders = (root) => [root];
export const boardStamp = (root) => String(readBoard(root).version);
export const hasBoard = () => true;
export const holdsBoard = hasBoard;
export const requireBoard = () => {};

export async function changeBoard(root, edit) {
  await world.latency(50);
  const board = readBoard(root);
  return edit({
    board,
    add: (status, draft, parent) =>
      world.write(() => {
        // The same check can get a second card once the first is done.
        const named = draft.text.startsWith("Make the check") ? { ...draft, text: `${draft.text} ${draft.id}` } : draft;
        world.invariants.adding(named);
        return board.add(status, named, parent);
      }),
    change: (card, change) =>
      world.write(() => {
        world.invariants.changing(world.projects.get(root), card, change);
        return board.change(card, change);
      }),
  });
}
