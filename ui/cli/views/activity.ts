import type { Activity, Event, PassRate } from "../../../actors/operations/workflows/activity.ts";
import { clockTime, duration, timeOf } from "../../wording.ts";
import { style, type Text } from "../view.ts";
import { resultStyle } from "./results.ts";
import { table } from "./table.ts";
import { fit, widthOf } from "./widths.ts";

const { bold, dim } = style;

function happened(event: Event): Text {
  const title = bold(event.title.slice(0, 200));
  switch (event.kind) {
    case "run-started": {
      const { workflow, from } = event;
      return ["started ", title, dim([" · ", workflow, from && `, from run ${from.run} at ${from.step}`])];
    }
    case "step-started":
      return dim(`  ${event.step} started`);
    case "step-ended":
      return [
        `  ${event.step} `,
        resultStyle(event.result)(event.result),
        event.result !== "exhausted" && dim(` · ${duration(event.durationMs)}`),
      ];
    case "run-ended":
      return [resultStyle(event.result)(event.result.padEnd(7)), " ", title, dim(` · ${duration(event.durationMs)}`)];
  }
}

const clock = (at: number): string => timeOf(at) + clockTime(at).slice(5);

/** Rounded down, so that 100% means that none failed. */
const percent = ({ passed, failed, rate }: PassRate): string =>
  rate === null ? "-" : `${Math.floor((100 * passed) / (passed + failed))}%`;

export function activityLines(
  { since, until, events, more, projects }: Activity,
  { all = false, rates = false },
): Text[] {
  const period = until === null ? `since ${timeOf(since)}` : `from ${timeOf(since)} to ${timeOf(until)}`;
  if (events.length + more === 0 && !projects.some(({ passed, failed, other }) => passed + failed + other > 0))
    return [`${rates ? "No run ended" : "Nothing happened"} ${period}.`];
  const nameWidth = Math.min(Math.max(...projects.map(({ project }) => widthOf(project))), 24);
  const timeWidth = events.reduce((most, { at }) => Math.max(most, clock(at).length), 0);
  const counts = projects.map((rate) => [
    rate.project,
    `${rate.passed}`,
    `${rate.failed}`,
    `${rate.other}`,
    percent(rate),
  ]);
  return [
    more > 0 && dim(`… ${more} earlier; --limit shows more`),
    ...events.map((event) => [
      dim([
        clock(event.at).padStart(timeWidth),
        "  ",
        all && `${fit(event.project, nameWidth)}  `,
        `${event.id}/${event.run}`.padEnd(9),
      ]),
      " ",
      happened(event),
    ]),
    events.length > 0 && "",
    `Runs that ended ${period}:`,
    ...table([["project", "passed", "failed", "other", "pass rate"], ...counts], (column) => column > 0),
  ];
}
