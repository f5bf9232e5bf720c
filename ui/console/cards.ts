/** Boards and cards as the page shows them. A column is sent only as far as the page has asked for it. */
import { existsSync } from "node:fs";
import { digest } from "../../actors/board/digest.ts";
import { addressOf } from "../../actors/board/shelf.ts";
import { pinned, readOverview, readStatus, refOf, wordingOf } from "../../actors/operations/board/overview.ts";
import type { Overview, ProjectStatus, StoredCard } from "../../actors/operations/board/overview.ts";
import { Standing } from "../../actors/operations/runs/standing.ts";
import { Failure, type TaskStatus } from "../../actors/operations/terms.ts";
import { hasRun, inColumn, landsWith, matcher, subtaskCounts, wordFor } from "../cards.ts";
import { caveatOn, columnNames, type ColumnName } from "../wording.ts";

const titleCharactersMax = 500;

export interface BoardQuery {
  /** The key of the goal whose subtasks are wanted. */
  goal?: string;
  search?: string;
  /** How many cards of each column. One that is not named is only counted. */
  limits?: Partial<Record<ColumnName, number>>;
}

export type CardView = ReturnType<typeof cardView>;
export type BoardView = ReturnType<typeof readBoardView>;
/** `file` is null for a started task whose card has left the board. */
export type TaskView = Omit<ReturnType<typeof taskView>, "file" | "pinned"> & {
  file: string | null;
  pinned: CardView["ref"];
};

const stampOf = ({ title }: StoredCard): string => digest(title).slice(0, 8);
const placeOf = (card: StoredCard): string => addressOf(card).replace(" ", ".");

/** What names a card in an address. Looking gives it no id, so until it has one it is known by its place and title. */
const keyOf = (card: StoredCard): string =>
  card.id !== null && !card.error ? card.id : `${placeOf(card)}~${stampOf(card)}`;

function cardAt({ board, judge }: Overview, key: string): StoredCard | undefined {
  const [place = "", stamp] = key.split("~");
  // Git may have put a started task's card back as it was before it had an id.
  if (stamp === undefined && !place.includes("."))
    return board.byId(place) ?? board.all().find((card) => judge(card).started?.id === place);
  const there = board.all().find((card) => place.endsWith(`.${card.index}`) && placeOf(card) === place);
  if (stamp === undefined || (there && stampOf(there) === stamp)) return there;
  const [only, twin] = board.all().filter((card) => card.status !== "archived" && stampOf(card) === stamp);
  return twin ? undefined : only;
}

const gone = () =>
  new Failure("not-found", "That task is no longer on the board as it was.", "It was changed or removed.");

/** The usual advice for a missing board, to make one, cannot be followed in a folder that is not there. */
function overviewOf(root: string, status: ProjectStatus): Overview {
  if (existsSync(root)) return readOverview(root, status);
  throw new Failure("no-board", `The folder ${root} is missing.`, "`clt doctor` says what to do.");
}

function cardView(overview: Overview, card: StoredCard) {
  const readiness = overview.judge(card);
  const { state, reason, started = null } = readiness;
  const { status, index, options, error } = card;
  return {
    ...{ status, index, state, reason, started, error },
    key: keyOf(card),
    /** Unlike the key, it stays as the card is moved. Cards of the same text share it. */
    mark: card.id ?? card.revision,
    ref: refOf(card),
    id: started?.id ?? card.id,
    title: card.title.slice(0, titleCharactersMax),
    word: wordFor(card, readiness),
    type: options.type ?? "agent",
    lane: started?.lane?.name ?? options.lane ?? null,
    caveat: caveatOn(card) ?? null,
    hasRun: hasRun(overview, card),
    subtasks: subtaskCounts(overview, card),
  };
}

/** Outermost first, and ending with the card itself. */
const wayTo = (card: StoredCard | null): Pick<CardView, "key" | "ref" | "title">[] =>
  card ? [...wayTo(card.parent), { key: keyOf(card), ref: refOf(card), title: card.title }] : [];

export function readBoardView(root: string, { goal: key, search = "", limits = {} }: BoardQuery) {
  const overview = overviewOf(root, readStatus(root));
  const goal = key === undefined ? null : cardAt(overview, String(key));
  if (goal === undefined) throw gone();
  const matches = matcher(overview, String(search));
  const columns = columnNames.map((name) => {
    const all = inColumn(goal ? goal.nested : overview.board.top, name, overview);
    const cards = matches ? all.filter(matches) : all;
    return {
      name,
      count: cards.length,
      cards: cards.slice(0, limits[name] ?? 0).map((one) => cardView(overview, one)),
    };
  });
  return { goals: wayTo(goal), columns };
}

function taskView(overview: Overview, status: ProjectStatus, card: StoredCard) {
  const view = cardView(overview, card);
  const { description, criteria, notes, options, dependencies } = card;
  return {
    ...view,
    ...{ description, criteria, notes, options },
    goals: wayTo(card.parent),
    file: card.where(),
    wording: wordingOf(card),
    pinned: pinned(card),
    after: dependencies.map((id) => ({ id, title: overview.board.byId(id)?.title ?? null })),
    landsWith: landsWith(status, view.started),
  };
}

function cardlessView(root: string, status: ProjectStatus, started: TaskStatus): TaskView {
  const { id, title } = started;
  const readiness = new Standing({ root, daemon: null }).find({ id }).readiness;
  return {
    ...{ id, title, started, key: id, mark: id, ref: { id }, pinned: { id }, description: title, wording: title },
    ...{ state: readiness.state, reason: readiness.reason, word: wordFor({ claim: null }, readiness) },
    ...{ status: "doing", index: 0, file: null, error: null, caveat: null, subtasks: null, hasRun: true },
    ...{ criteria: [], notes: [], options: {}, goals: [], after: [] },
    type: "agent",
    lane: started.lane?.name ?? null,
    landsWith: landsWith(status, started),
  };
}

export function readTaskView(root: string, { key }: { key: string }): TaskView {
  const status = readStatus(root);
  const overview = overviewOf(root, status);
  const card = cardAt(overview, String(key));
  if (card) return taskView(overview, status, card);
  const started = status.tasks.find(({ id }) => id === key);
  if (started) return cardlessView(root, status, started);
  throw gone();
}
