import type { Discovery } from "../../../actors/discover/index.ts";
import type { discoverOperations } from "../../../actors/operations/discover/index.ts";
import { counted } from "../../wording.ts";
import { style, type Text, type Views } from "../view.ts";
import { nextLine, showProgress, taskLines } from "./progress.ts";

const { bold, dim, green, yellow } = style;

function discoveryLines({ findings, more, gone, notices }: Discovery, willRun: boolean): Text[] {
  const added = findings.filter(({ outcome }) => outcome === "added").length;
  const [first] = findings;
  return [
    ...notices.map(yellow),
    ...findings.map(({ id, kind, title, where, outcome }) => [
      [outcome === "added" ? green("new  ") : "     ", dim(id), "  ", kind.padEnd(9), title.slice(0, 200)],
      kind === "comment" && dim(`  ${where}`),
    ]),
    first ? `${counted(findings.length, "finding")}, ${added} new in Backlog.` : "No finding is open.",
    more > 0 && dim(`${more} more rank lower; raise --limit to bring them in.`),
    gone.length > 0 && bold("No longer found, so their cards can be deleted:"),
    ...gone.map(({ id, title }) => ["     ", dim(id), "  ", title.slice(0, 200)]),
    first && !willRun && nextLine(`clt show ${first.id}, or clt discover --run 1`),
  ];
}

export const views: Views<typeof discoverOperations> = {
  discover: {
    progress({ screen, input }) {
      const showRun = showProgress({ screen });
      return (update) => {
        if (update.kind === "check") return screen.status(dim(`Running ${update.command}`));
        if (update.kind !== "found") return showRun(update);
        screen.status(null);
        for (const line of discoveryLines(update.discovery, input.run !== undefined)) screen.line(line);
      };
    },
    lines: ({ runs }) => runs.flatMap(({ tasks }) => tasks.flatMap(taskLines)),
    exitCode: ({ runs }) => Number(runs.some(({ failed }) => failed)),
  },
};
