/** How every view writes amounts, times and a card's few set words. The pages load it too, so it imports only types. */
import type { StoredCard } from "../actors/operations/board/overview.ts";
import type { TaskStatus } from "../actors/operations/terms.ts";

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const thousands = (count: number): string => count.toLocaleString("en");

export const compact = (count: number): string =>
  count < 1e3
    ? `${count}`
    : count < 1e6
      ? `${Number((count / 1e3).toFixed(1))}k`
      : `${Number((count / 1e6).toFixed(1))}M`;

/** An amount that is not nothing never reads as nothing. */
export const money = (dollars: number): string =>
  dollars > 0 && dollars < 0.0001 ? "<$0.0001" : `$${dollars.toFixed(dollars > 0 && dollars < 0.1 ? 4 : 2)}`;

/** Tokens stand in for a cost that is not known. */
export const costOf = (spent: TaskStatus["spent"] | null): string | null =>
  spent ? (spent.dollars === null ? `${compact(spent.tokens)} tokens` : money(spent.dollars)) : null;

export function duration(ms: number): string {
  const seconds = Math.max(Math.round(ms / 1_000), 0);
  const [hours, minutes] = [Math.floor(seconds / 3_600), Math.floor(seconds / 60) % 60];
  return hours > 0 ? `${hours}h ${minutes}m` : minutes > 0 ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}

const two = (number: number): string => String(number).padStart(2, "0");

export function dayOf(at: number): string {
  const date = new Date(at);
  return `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
}

/** The time of day, to the second. */
export const clockTime = (at: number): string => new Date(at).toTimeString().slice(0, 8);

/** To the minute, and with its day unless that is today. */
export const timeOf = (at: number): string =>
  `${dayOf(at) === dayOf(Date.now()) ? "" : `${dayOf(at)} `}${clockTime(at).slice(0, 5)}`;

export function shortened(text: string, charactersMax: number): string {
  const characters = [...text];
  return characters.length > charactersMax ? `${characters.slice(0, charactersMax - 1).join("")}…` : text;
}

export const columnNames = ["backlog", "todo", "doing", "review", "done", "archived"] as const;
export type ColumnName = (typeof columnNames)[number];

export const columnTitles: Record<ColumnName, string> = {
  backlog: "Backlog",
  todo: "Todo",
  doing: "Doing",
  review: "Review",
  done: "Done",
  archived: "Archive",
};

/** Why a task that is done may not have been checked. */
export const caveatOn = ({ note }: Pick<StoredCard, "note">): string | undefined =>
  note?.kind === "COMPLETED" ? /\((no checks|checks waived)\)/.exec(note.text)?.[1] : undefined;
