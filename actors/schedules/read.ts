/** The `[schedules.NAME]` tables of clt.toml. */
import type { AST } from "toml-eslint-parser";
import { Failure } from "../../runtime/errors.ts";
import { entryUnder, isTable, type Entry, type Table } from "../workflows/tree.ts";
import { checkSchedule, type Refuse, type Schedule } from "./schedule.ts";

export type Schedules = ReadonlyMap<string, Schedule>;

const plain = (value: unknown): unknown =>
  isTable(value) ? Object.fromEntries([...value].map(([key, entry]) => [key, plain(entry.value)])) : value;

/** Throws a Failure that names the line. */
export function readSchedules(path: string, program: AST.TOMLProgram): Schedules {
  const refuse = (line: number, problem: string, hint: string): never => {
    throw new Failure("settings", `${path}:${line}: ${problem}.`, hint);
  };
  const tableIn = (name: string, { line, value }: Entry): Table =>
    isTable(value) ? value : refuse(line, `${name} is not a table`, "A schedule is written [schedules.NAME].");
  const written = entryUnder(program.body[0].body, "schedules");
  const schedules = new Map<string, Schedule>();
  for (const [name, entry] of written ? tableIn("schedules", written) : []) {
    const table = tableIn(`schedules.${name}`, entry);
    const refuseKey: Refuse = (key, ...why) => refuse(((key !== null && table.get(key)) || entry).line, ...why);
    schedules.set(name, checkSchedule(name, plain(table) as Record<string, unknown>, refuseKey));
  }
  return schedules;
}
