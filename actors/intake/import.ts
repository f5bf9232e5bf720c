/** One import, from a source to the board. Each page is on the board before the next is asked for. */
import { explain, Failure } from "../../runtime/errors.ts";
import { requireBoard } from "../board/root.ts";
import { oneLine } from "./neutral.ts";
import { takeIn, type Taken } from "./outside.ts";
import { isIdOf, itemLimits, prefixOf, sourceNamed, withKeyOf, type Source } from "./source.ts";
import { tallyOf } from "./tally.ts";
import { trackerFor } from "./trackers/index.ts";
import type { Issue, Reach, Tracker } from "./trackers/tracker.ts";

const patienceMs = 5 * 60_000;

export interface Wish {
  /** These, rather than what the query finds. One that is named comes back even if its card was deleted. */
  ids?: readonly string[];
  again?: boolean;
}

/** As people type them: `#12` on GitHub, and `proj-4` in Jira. */
export function idIn(source: Source, typed: string): string | null {
  const id = source.kind === "github" ? typed.replace(/^#/, "") : source.kind === "jira" ? typed.toUpperCase() : typed;
  return isIdOf(source, id) ? id : null;
}

function requireId(source: Source, typed: string): string {
  const id = idIn(source, typed);
  if (id !== null) return id;
  const example = { github: "12", jira: "PROJ-12", beads: "bd-a1b2", command: "a7" }[source.kind];
  throw new Failure("usage", `'${oneLine(typed, 80)}' is no id of ${source.name}.`, `One looks like ${example}.`);
}

async function* named(tracker: Tracker, ids: readonly string[]): AsyncIterable<Issue[]> {
  for (const id of ids) yield [await tracker.one(id)];
}

export async function importFrom(source: Source, wish: Wish, reach: Omit<Reach, "patienceMs">): Promise<Taken[]> {
  requireBoard(reach.root);
  const { limit = itemLimits.usual, trusted } = source;
  const ids = (wish.ids ?? []).map((typed) => requireId(source, typed));
  const tracker = trackerFor(source, { ...reach, patienceMs });
  const env = withKeyOf(source, reach.env);
  const prefix = prefixOf(source);
  const isSound = ({ id }: Issue): boolean =>
    isIdOf(source, id) || (reach.warn(`Left out an item whose id cannot be used: '${oneLine(id, 80)}'.`), false);
  const taken = new Map<string, Taken>();
  try {
    for await (const page of ids.length > 0 ? named(tracker, ids) : tracker.pages()) {
      const items = page.filter(isSound).map(({ id, ...item }) => ({ ...item, source: prefix + id }));
      const fresh = items.filter((item) => !taken.has(item.source));
      const room = limit - taken.size;
      const terms = { trusted, again: wish.again ?? ids.length > 0, env };
      for (const one of await takeIn(reach.root, fresh.slice(0, room), terms)) taken.set(one.source, one);
      if (fresh.length <= room) continue;
      reach.warn(`There are more than ${limit} items. Narrow --query, or raise --limit.`);
      break;
    }
  } catch (error) {
    if (!(error instanceof Failure) || taken.size === 0) throw error;
    throw new Failure(error.code, explain(error), `The ${taken.size} so far are on the board; repeating this is safe.`);
  }
  return [...taken.values()];
}

/** For a caller that nobody watches: returns what happened, warnings included, in a sentence or two. */
export async function importSaved(name: string, reach: Pick<Reach, "root" | "env" | "signal">): Promise<string> {
  const warnings = new Set<string>();
  const taken = await importFrom(
    sourceNamed(reach.root, name),
    {},
    { ...reach, warn: (text) => void warnings.add(text) },
  );
  return [tallyOf(taken), ...[...warnings].slice(-3)].join(" ");
}
