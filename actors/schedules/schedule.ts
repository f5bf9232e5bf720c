/** What a schedule is, and what makes one valid, whether it comes from clt.toml or from `clt schedule add`. */
import { isPlainName, type TaskOptions } from "../../machines/rules/task.ts";
import { messageOf } from "../../runtime/errors.ts";
import { limits, sizeOf } from "../board/limits.ts";
import { readFields, writeFields } from "../board/options.ts";
import { taskOptions } from "../operations/task-options.ts";
import { choices } from "../workflows/definition.ts";
import { cronAfter, intervalMs, isTimeZone, type Timing } from "./times.ts";

/** Exactly one of `prompt`, `command`, `import` and `discover` is set. */
export interface Schedule extends Timing, TaskOptions {
  prompt?: string;
  command?: string;
  /** The name of one of the person's saved sources. */
  import?: string;
  discover?: boolean;
  /** How many of the best findings are worked on. */
  top?: number;
  criteria?: string[];
  /** The most cards that one fire makes, one after another. */
  limit?: number;
}

/** It makes no card of its own. */
export const isErrand = (schedule: Schedule): boolean => (schedule.import ?? schedule.discover) !== undefined;

/** `key` is null if the fault lies with the whole. */
export type Refuse = (key: string | null, problem: string, hint: string) => never;

export const limitMax = 10;
const intervals = { leastMs: 1_000, mostMs: 366 * 86_400_000 };

const isText = (value: unknown): value is string =>
  typeof value === "string" && value.trim() !== "" && !value.includes("\0");

/** Says what the value must be, unless it is that. */
type Rule = (value: unknown) => string | false;

const text: Rule = (value) =>
  !(isText(value) && Buffer.byteLength(value) <= limits.textBytes) && `It is text, up to ${sizeOf(limits.textBytes)}.`;

const texts: Rule = (value) => [value].flat().some(text) && 'It is a list of texts, such as ["one", "two"].';

const count: Rule = (value) =>
  !(Number.isInteger(value) && Number(value) >= 1 && Number(value) <= limitMax) &&
  `It is a whole number from 1 to ${limitMax}.`;

function cron(value: unknown): string | false {
  const valid = 'It has five fields, as in "30 2 * * mon-fri", or is a name such as "@daily".';
  // croner would take a date for a job that runs once.
  if (!isText(value) || value.includes(":")) return valid;
  try {
    return cronAfter(value, undefined, 0) === null && "No such day ever comes.";
  } catch (error) {
    const cause = messageOf(error).replace(/^\w+: /, "");
    return /parts|fields/.test(cause) ? valid : `${cause.replace(/\.$/, "")}. ${valid}`;
  }
}

/** Whatever a card's comment would take. */
const cardOption =
  (key: string, { kind }: { kind: string }): Rule =>
  (value) => {
    if (kind === "boolean") return typeof value !== "boolean" && "It is true or false.";
    const wrong = kind === "strings" ? texts(value) : text(value);
    const problem = wrong ? null : readFields(writeFields({ [key]: value })).problem;
    return problem === null ? wrong : `The option ${problem}.`;
  };

/** In the order in which they are written. */
const rules: Record<string, Rule> = {
  every(value) {
    const length = isText(value) ? intervalMs(value) : NaN;
    const fits = length >= intervals.leastMs && length <= intervals.mostMs;
    return !fits && 'It is a length of time with its unit, from "1s" to "1y", such as "30m", "6h" or "2d".';
  },
  cron,
  timezone: (value) => !(isText(value) && isTimeZone(value)) && 'It is a name such as "Europe/Berlin" or "UTC".',
  prompt: text,
  command: text,
  import: (value) =>
    !(isText(value) && isPlainName(value)) && "It is the name of a source that `clt import list` shows.",
  discover: (value) => value !== true && "It is true, or left out.",
  top: count,
  criteria: texts,
  limit: count,
  ...Object.fromEntries(Object.entries(taskOptions).map(([key, param]) => [key, cardOption(key, param)])),
};

const lists = [
  "criteria",
  ...Object.entries(taskOptions).flatMap(([key, { kind }]) => (kind === "strings" ? key : [])),
];

/** The result has its keys in a fixed order, so that equal schedules have equal JSON. */
export function checkSchedule(name: string, given: Record<string, unknown>, refuse: Refuse): Schedule {
  if (!isPlainName(name)) {
    refuse(null, `a schedule cannot be called '${name}'`, "Use up to 40 of a-z, 0-9, - and _, starting with a letter.");
  }
  const keys = Object.keys(rules);
  const has = (key: string) => given[key] !== undefined;
  for (const [key, value] of Object.entries(given).filter(([key]) => has(key))) {
    if (!keys.includes(key)) refuse(key, `unknown key '${key}'`, choices(key, "keys", keys));
    const valid = rules[key]?.(value);
    if (valid) refuse(key, `${key} cannot be ${JSON.stringify(value).slice(0, 80)}`, valid);
  }
  const needsOne = (one: string, other: string, hint: string) => {
    if (has(one) && has(other)) refuse(other, `the schedule ${name} has both ${one} and ${other}`, hint);
    if (!has(one) && !has(other)) refuse(null, `the schedule ${name} has neither ${one} nor ${other}`, hint);
  };
  needsOne("every", "cron", 'Say when it fires, with either every "6h" or cron "0 3 * * *".');
  if (has("workflow") && has("command"))
    refuse("workflow", "a command follows no workflow", "Give it a prompt instead.");
  const errand = ["import", "discover"].find(has);
  if (errand === undefined) {
    needsOne("prompt", "command", "Say what it does: a prompt for an agent, a shell command, import or discover.");
  } else {
    const stray = keys.find((key) => has(key) && !["every", "cron", "timezone", "top", errand].includes(key));
    if (stray) refuse(stray, `${stray} does not go with ${errand}`, "Such a schedule makes no card of its own.");
  }
  if (has("top") && errand !== "discover") refuse("top", "top goes only with discover", "Leave it out.");
  if (has("timezone") && has("every")) refuse("timezone", "an interval has no time zone", "Leave it out, or use cron.");
  return Object.fromEntries(
    keys.filter(has).map((key) => [key, lists.includes(key) ? [given[key]].flat() : given[key]]),
  );
}
