import type { Started } from "../../../actors/operations/service/control.ts";
import type { serviceOperations } from "../../../actors/operations/service/index.ts";
import type { Item } from "../../../actors/original/transfer.ts";
import type { Finding } from "../../../actors/doctor/finding.ts";
import type { ServiceState } from "../../../actors/service/state.ts";
import { counted } from "../../wording.ts";
import { style, type Text, type Views } from "../view.ts";

const { bold, dim, red, yellow } = style;

export function serviceSummary({ state, kind, name, version, heartbeatAt }: ServiceState): string {
  const age = heartbeatAt === null ? "none" : `${Math.round((Date.now() - heartbeatAt) / 1_000)}s`;
  return `${state} manager=${kind} name=${name} version=${version} heartbeat=${age}`;
}

export const findingLines = ({ level, subject, detail, fix }: Finding): Text[] => [
  [(level === "fail" ? red : yellow)(`${subject}:`), " ", detail],
  fix !== null && dim(`  ${fix}`),
];

const startedLines =
  (verb: string) =>
  ({ started, service, registered, enabled, findings }: Started): Text[] => [
    service &&
      (started
        ? `${verb} the ${service.kind} user service ${service.name} (pid ${service.pid}): ${service.file}`
        : `The service ${service.name} is already running (pid ${service.pid}), and nothing has changed.`),
    registered === 0
      ? "No project is registered, so it has nothing to do yet. Run `clt agent register` in one."
      : enabled === 0
        ? "Every registered project is paused. Run `clt agent resume` in one."
        : `It works through ${counted(enabled, "project")}.`,
    ...findings.flatMap(findingLines),
  ];

const itemLines = (heading: string, outcome: Item["outcome"], items: readonly Item[]): Text[] => {
  const lines = items
    .filter((item) => item.outcome === outcome)
    .map(({ subject, what, why }) => [`  ${subject}: ${what}`, why !== null && dim(`. ${why}`)]);
  return lines.length === 0 ? [] : [bold(heading), ...lines];
};

export const views: Views<typeof serviceOperations> = {
  "agent start": { bare: true, lines: startedLines("Started") },
  "agent restart": { bare: true, lines: startedLines("Restarted") },
  "agent stop": {
    bare: true,
    lines: ({ stopped, running }) =>
      stopped === null
        ? ["No service is installed."]
        : [
            `Stopped the service ${stopped}. It stays stopped until \`clt agent start\`.`,
            running > 0 &&
              `It leaves ${counted(running, "task")} running, for the next daemon to adopt. \`clt wait\` sees a task through, and \`clt stop\` ends it.`,
          ],
  },
  "import clt": {
    bare: true,
    lines({ source, dryRun, items, notes }) {
      const count = (outcome: Item["outcome"]) => items.filter((item) => item.outcome === outcome).length;
      return [
        ...itemLines(dryRun ? "Would be carried over:" : "Carried over:", "carried", items),
        ...itemLines("Left as you have it here:", "kept", items),
        ...itemLines("Not carried over:", "skipped", items),
        `Read ${source}: ${count("carried")} ${dryRun ? "to carry over" : "carried over"}, ${count("same")} already here.`,
        ...notes,
      ];
    },
  },
};
