/** What the server has last told the page, and the link that keeps it so. */
import type { ProjectStatus } from "../../../actors/operations/board/overview.ts";
import { explain, Failure } from "../../../actors/operations/terms.ts";
import { call } from "../../web/page/console.ts";
import { hangUp } from "../../web/page/link.ts";
import type { About, News } from "../terms.ts";

const retryMs = { first: 250, most: 4_000 };
const probeEveryMs = 10_000;
const patienceMs = { first: 8_000, most: 64_000 };

export const live = {
  about: null as About | null,
  /** Why the server cannot be reached. */
  offline: null as string | null,
  statuses: {} as Record<string, ProjectStatus>,
  /** The projects whose work waits for a daemon that has died. */
  stranded: [] as string[],
  actions: {} as News["actions"],
  /** By project, how often it may have changed. `changes` counts for all of them. */
  versions: {} as Record<string, number>,
  changes: 0,
};

let draw = (): void => {};

export const redraw = (): void => draw();

export const codeOf = (error: unknown): string => (error instanceof Failure ? error.code : "bug");

/** Has all that shows these projects read again. */
export function touch(...projects: string[]): void {
  for (const key of projects) live.versions[key] = (live.versions[key] ?? 0) + 1;
  if (projects.length > 0) live.changes++;
  redraw();
}

function heard({ changed, statuses, stranded, actions, projects }: News): void {
  live.offline = null;
  if (projects && live.about) live.about = { ...live.about, projects };
  Object.assign(live.statuses, statuses);
  live.stranded = [...live.stranded.filter((key) => !changed.includes(key)), ...stranded];
  for (const [key, latest] of Object.entries(actions)) live.actions[key] = { ...live.actions[key], ...latest };
  touch(...changed);
}

const unreachable = "Offline. What you see may be out of date. Reconnecting…";

let answerWithinMs = patienceMs.first;

/**
 * A phone that changes networks leaves a socket that looks open, and only silence gives it away. A slow link is silent
 * too while a long answer comes in, so each new connection is given longer.
 */
function probe(): void {
  if (document.hidden) return;
  const silence = setTimeout(() => {
    answerWithinMs = Math.min(answerWithinMs * 2, patienceMs.most);
    hangUp();
  }, answerWithinMs);
  const answered = () => clearTimeout(silence);
  call("console.about", {}).then(answered, answered);
}

function wake(): void {
  answerWithinMs = patienceMs.first;
  probe();
}

export async function stayLinked(onChange: () => void): Promise<never> {
  draw = onChange;
  setInterval(probe, probeEveryMs);
  document.addEventListener("visibilitychange", wake);
  addEventListener("online", wake);
  for (let waitMs = retryMs.first; ; waitMs = Math.min(waitMs * 2, retryMs.most)) {
    try {
      live.about = await call("console.about", {});
      waitMs = retryMs.first;
      redraw();
      await call("console.watch", {}, { progress: heard });
    } catch (error) {
      // A browser that has been logged out must not go on showing what it had.
      if (codeOf(error) === "login") live.about = null;
      live.offline = codeOf(error) === "closed" ? unreachable : explain(error);
      redraw();
    }
    await new Promise((resolve) => setTimeout(resolve, waitMs));
  }
}
