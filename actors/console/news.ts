/** Tells open consoles what has changed: in boards, with or without a daemon, and in the daemon whenever there is one. */
import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { goesOn, type ProjectStatus } from "../../machines/rules/status.ts";
import { registryChangedPath } from "../config/registry.ts";
import type { FeedUpdate } from "../daemon/feed.ts";
import { followDaemon } from "../daemon/follow.ts";
import { BoardWatcher } from "../daemon/watcher.ts";
import { readStatus } from "../state/published.ts";
import { servedProjects, type Served } from "./projects.ts";

const gatherMs = 40;
const lookMs = 400;
const sweepMs = 5_000;

/** All by project key, and only what is new. The first update names every project. */
export interface News {
  /** Its board, its tasks' standing or its settings may have changed, so what shows them should be read again. */
  changed: string[];
  statuses: Record<string, ProjectStatus>;
  /** Those of `changed` with work under way, and no daemon to take it further. */
  stranded: string[];
  /** What each running task did last, by its id. */
  actions: Record<string, Record<string, string>>;
  /** In the first update, and whenever the list has changed. */
  projects?: Served[];
}

/** Sends news until `signal` is aborted. */
export async function watchNews(home: string | null, signal: AbortSignal, send: (news: News) => void): Promise<null> {
  let projects: Served[] = [];
  let [listed, registryStamp] = ["", -1];
  let actions: FeedUpdate["actions"] = {};
  let timer: NodeJS.Timeout | undefined;
  let isDaemonAbsent = false;
  const changed = new Set<string>();

  function flush(): void {
    timer = undefined;
    const news: News = { changed: [], statuses: {}, stranded: [], actions: {} };
    for (const { key, root } of projects) {
      if (actions[root]) news.actions[key] = actions[root];
      if (!changed.has(root)) continue;
      news.changed.push(key);
      const status = (news.statuses[key] = readStatus(root));
      if (isDaemonAbsent && status.tasks.some(goesOn)) news.stranded.push(key);
    }
    const list = JSON.stringify(projects);
    if (list !== listed) news.projects = projects;
    [listed, actions] = [list, {}];
    changed.clear();
    if (news.projects || news.changed.length > 0 || Object.keys(news.actions).length > 0) send(news);
  }

  function touch(...roots: string[]): void {
    for (const root of roots) changed.add(root);
    timer ??= setTimeout(flush, gatherMs);
  }

  const boards = new BoardWatcher(touch);
  function lookAtRegistry(): void {
    const stamp = statSync(registryChangedPath(), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (stamp === registryStamp) return;
    [registryStamp, projects] = [stamp, servedProjects(home)];
    for (const root of boards.roots()) if (!projects.some((one) => one.root === root)) boards.remove(root);
    for (const { root } of projects) boards.add(root);
    touch(...boards.roots());
  }

  function noteDaemon(isAbsent: boolean): void {
    if (isAbsent !== isDaemonAbsent) touch(...boards.roots());
    isDaemonAbsent = isAbsent;
  }

  function heard(update: FeedUpdate): void {
    noteDaemon(false);
    for (const [root, latest] of Object.entries(update.actions)) actions[root] = { ...actions[root], ...latest };
    touch(...Object.keys(update.statuses));
  }

  lookAtRegistry();
  const timers = [setInterval(lookAtRegistry, lookMs), setInterval(() => boards.sweep(), sweepMs)];
  while (!signal.aborted) {
    if (await followDaemon(heard, signal)) touch(...boards.roots());
    else noteDaemon(true);
    await sleep(lookMs, null, { signal }).catch(() => {});
  }
  for (const each of [...timers, timer]) clearTimeout(each);
  for (const root of boards.roots()) boards.remove(root);
  return null;
}
