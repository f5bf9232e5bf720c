/** All that the agents should have, and how each thing stands. */
import { explain, isTrouble } from "../../runtime/errors.ts";
import type { Env } from "../redact.ts";
import { placesOf, type AgentName } from "./agents.ts";
import { skillsIn } from "./files.ts";
import type { Item, Standing } from "./item.ts";
import { registrationIn } from "./registration.ts";

/** One file that cannot be had must not keep the others from being seen to. */
export function problemOf(error: unknown): string {
  if (isTrouble(error)) return explain(error);
  throw error;
}

export function standingOf(item: Item): Standing {
  const { kind, name, agents, path } = item;
  try {
    return { kind, name, agents, path, state: item.look() };
  } catch (error) {
    return { kind, name, agents, path, state: "unreadable", problem: problemOf(error) };
  }
}

/** The skills of each folder once, however many of the agents read it. */
export function skillsFor(agents: readonly AgentName[], foldersOf: (agent: AgentName) => string[]): Item[] {
  const readers = (folder: string) => agents.filter((agent) => foldersOf(agent).includes(folder));
  return [...new Set(agents.flatMap(foldersOf))].flatMap((folder) => skillsIn(folder, readers(folder)));
}

export function itemsFor(agents: readonly AgentName[], env: Env): Item[] {
  const strays = skillsFor(agents, (agent) => placesOf(agent, env).alsoReads);
  return [
    ...skillsFor(agents, (agent) => [placesOf(agent, env).skills]),
    ...strays.filter((item) => ["original", "outdated", "current"].includes(standingOf(item).state)),
    ...agents.map((agent) => registrationIn(placesOf(agent, env).servers, agent)),
  ];
}
