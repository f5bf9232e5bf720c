/** `clt cost`. */
import { basename } from "node:path";
import { merged, tokensIn, type Tokens, type Usage } from "../../../machines/rules/usage.ts";
import { loadBudgets } from "../../config/settings.ts";
import { dayOf, readDay, recordedDays, type Entry } from "../../cost/ledger.ts";
import { Prices } from "../../cost/prices.ts";
import { reviveDaemon } from "../../daemon/wake.ts";
import type { Call } from "../operation.ts";
import { settingsFor } from "../settings.ts";
import { Standing } from "../runs/standing.ts";
import { timeAgo } from "../span.ts";
import type { InputOf } from "./index.ts";

export type Grouping = NonNullable<InputOf<"cost">["by"]>;

export interface CostRow {
  /** The day, the project's path, the account, the model, the task's id, or `<id>/<run>`. */
  key: string;
  label: string;
  runs: number;
  /** Of the runs that were counted; null if none was. */
  tokens: Tokens | null;
  /** Null unless every token is counted and has a price. `atLeast` is the part that is known. */
  dollars: number | null;
  atLeast: number;
  /** Runs whose agent kept no count. */
  uncounted: number;
  unpriced: string[];
}

export interface CostReport {
  /** The first day that counts. Null for a task, whose every run does. */
  since: string | null;
  total: CostRow;
  by: Partial<Record<Grouping, CostRow[]>>;
  budgets: ReturnType<typeof loadBudgets>;
}

/** `runKey` is the same for all the entries of one run. */
type Item = Pick<Entry, "root" | "task" | "run" | "title" | "account" | "used"> & { day: string; runKey: number };

function itemsOf(days: readonly string[], mentioning: string | undefined, isWanted: (entry: Entry) => boolean): Item[] {
  const items: Item[] = [];
  const runs = new Map<string, number>();
  for (const day of days)
    for (const entry of readDay(day, mentioning).values()) {
      if (!isWanted(entry)) continue;
      const { root, task, run, title, account, used } = entry;
      const name = `${task}/${run} ${root}`;
      const runKey = runs.get(name) ?? runs.set(name, runs.size).size - 1;
      items.push({ root, task, run, title, account, used, day, runKey });
    }
  return items;
}

const groupings: Record<Grouping, (item: Item) => [key: string, label: string]> = {
  day: ({ day }) => [day, day],
  project: ({ root }) => [root, basename(root)],
  agent: ({ account }) => [account, account],
  model: ({ used }) => [used?.[0]?.model ?? "unknown", used?.[0]?.model ?? "unknown"],
  task: ({ task, title }) => [task, `${task} ${title}`],
  run: ({ task, run, title }) => [`${task}/${run}`, `${task}/${run} ${title}`],
};

function rowOf(key: string, label: string, items: readonly Item[], prices: Prices): CostRow {
  const runsOf = (some: readonly Item[]) => new Set(some.map(({ runKey }) => runKey)).size;
  const used: Usage[] = merged(items.flatMap((item) => item.used ?? []));
  const { dollars, priced, unpriced } = prices.cost(used);
  const uncounted = runsOf(items.filter((item) => item.used === null));
  const tokens = uncounted > 0 && used.length === 0 ? null : tokensIn(used);
  return {
    key,
    label,
    runs: runsOf(items),
    tokens,
    dollars: uncounted > 0 ? null : dollars,
    atLeast: priced,
    uncounted,
    unpriced,
  };
}

function rowsBy(grouping: Grouping, all: readonly Item[], prices: Prices): CostRow[] {
  const items =
    grouping === "model" ? all.flatMap((item) => item.used?.map((usage) => ({ ...item, used: [usage] })) ?? item) : all;
  const groups = new Map<string, { key: string; label: string; items: Item[] }>();
  for (const item of items) {
    const [key, label] = groupings[grouping](item);
    // Two projects may each have a task of the same id.
    const id = grouping === "task" || grouping === "run" ? `${key} ${item.root}` : key;
    const group = groups.get(id) ?? { key, label, items: [] };
    groups.set(id, group);
    group.items.push(item);
  }
  return [...groups.values()].map(({ key, label, items }) => rowOf(key, label, items, prices));
}

export async function cost({ task, by, since = "30d", here }: InputOf<"cost">, call: Call): Promise<CostReport> {
  const { root } = call;
  settingsFor(call);
  const first = task ? null : dayOf(timeAgo(since));
  await reviveDaemon(call);
  const id = task && (new Standing(call).find(task).id ?? "\0");
  const days = recordedDays().filter((day) => first === null || day >= first);
  const items = itemsOf(days, id, (entry) => (!(task || here) || entry.root === root) && (!task || entry.task === id));
  const prices = new Prices();
  const wanted: Grouping[] = by ? [by] : task ? ["run"] : ["day", here ? "task" : "project", "agent"];
  return {
    since: first,
    total: rowOf("total", "Total", items, prices),
    by: Object.fromEntries(wanted.map((grouping) => [grouping, rowsBy(grouping, items, prices)])),
    budgets: loadBudgets(root),
  };
}
