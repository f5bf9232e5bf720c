/** Answers a browser's calls from the table of operations. */
import { lastChange } from "../../actors/console/last-change.ts";
import { watchNews } from "../../actors/console/news.ts";
import { servedProjects, servedRoot } from "../../actors/console/projects.ts";
import type { Request } from "../../actors/inspect/answering.ts";
import { admit } from "../../actors/operations/table.ts";
import { Failure } from "../../actors/operations/terms.ts";
import { act, look, type Name } from "../calls.ts";
import { readBoardView, readTaskView } from "./cards.ts";
import type { Displays, Visitor } from "./displays.ts";
import { notLoggedIn } from "./door.ts";
import { offerFor } from "./offers.ts";
import { paced } from "./pace.ts";
import { trimmed } from "./patches.ts";
import type { About, Context, Warning } from "./terms.ts";

export interface Offering {
  home: string | null;
  shell: boolean;
  displays: Displays | null;
}

/** One browser's socket. */
export interface Line {
  visitor: Visitor;
  isBehind: () => boolean;
}

const overtaken = () =>
  new Failure("stale", "The board has been changed since, so nothing was undone.", "Only its last change can be.");

export function relay({ home, shell, displays }: Offering, { visitor, isBehind }: Line) {
  /** By project root, the last change that this browser made. */
  const ownChanges = new Map<string, string>();

  async function operate(root: string, { name, input, signal, progress }: Request): Promise<unknown> {
    const { looks } = offerFor(name, input);
    const { operation, input: checked } = admit(name, input, { run: null });
    const warn = (text: string) => progress({ consoleWarning: text } satisfies Warning);
    const perform = looks && !operation.inDaemon?.(checked) ? look : act;
    const log = name === "logs" && "tail" in Object(input) ? paced(progress, isBehind) : null;
    const caller = { root, signal, warn, progress: log ? (lines: unknown) => log.progress(lines as never) : progress };
    const before = !looks && operation.area === "Board" ? lastChange(root) : null;
    const result: unknown = await perform(name as Name, input as never, caller).finally(log?.end);
    if (before !== null && before !== lastChange(root)) ownChanges.set(root, lastChange(root));
    if (name !== "diff" && name !== "lane diff") return result;
    const whole = result as { diff: string };
    return { ...whole, diff: trimmed(whole.diff) };
  }

  return async (request: Request): Promise<unknown> => {
    const { name, input = {}, context, signal, progress } = request;
    // Its socket is closed a moment after a revocation, and no call gets in between.
    if (!visitor.pass.stands()) throw new Failure("login", notLoggedIn.reason);
    const rootOf = () => servedRoot(home, (context as Context | null)?.project);
    switch (name) {
      case "console.watch":
        return watchNews(home, signal, progress);
      case "console.about": {
        const projects = servedProjects(home);
        return { projects, home: projects[0]?.key ?? null, shell, gfx: displays !== null } satisfies About;
      }
      case "console.display":
        if (!displays) throw new Failure("denied", "Displays are off.", "Start the console with --allow-gfx.");
        return { url: await displays.addressFor(visitor, rootOf(), (input as { task?: unknown } | null)?.task) };
      case "console.board":
        return readBoardView(rootOf(), Object(input) as never);
      case "console.task":
        return readTaskView(rootOf(), Object(input) as never);
      case "console.undo":
        if (ownChanges.get(rootOf()) !== lastChange(rootOf())) throw overtaken();
        return operate(rootOf(), { ...request, name: "undo", input: {} });
      default:
        return operate(rootOf(), { ...request, input });
    }
  };
}
