/** The project's schedules. The selected one shows whole, since a person approves it by what they read here. */
import type { Size } from "../../terminal/layout.ts";
import { fit, style, type Line } from "../../terminal/line.ts";
import { counted, duration, timeOf } from "../../wording.ts";
import { selectedSchedule, type Schedule } from "../state.ts";
import { paragraph, type Canvas } from "./canvas.ts";
import { tableOverPane, type Column } from "./table.ts";
import { lookOf } from "./words.ts";

const { bold, dim, yellow } = style;

const labelWidth = 10;

function nextOf({ approved, next }: Schedule, now: number): Line {
  if (!approved) return yellow("not approved");
  if (next === null) return dim("never");
  return [timeOf(next), " ", next > now ? dim(`in ${duration(next - now)}`) : yellow("overdue")];
}

const lastOf = ({ last }: Schedule): Line =>
  last ? lookOf(last.state).paint(`${lookOf(last.state).mark} ${last.state}`) : dim("never");

const columnsAt = (now: number): Column<Schedule>[] => [
  { label: "SCHEDULE", cell: ({ name }) => name, widthMax: 18 },
  { label: "WHEN", cell: ({ schedule }) => schedule.cron ?? `every ${schedule.every}`, widthMax: 18 },
  { label: "LAST", cell: lastOf },
  { label: "NEXT", cell: (schedule) => nextOf(schedule, now) },
];

function scheduleLines({ schedule, last, skipped }: Schedule, width: number): Line[] {
  const facts = [
    ...Object.entries(schedule).flatMap(([key, value]) => [value].flat().map((one) => [key, String(one)])),
    ...(last ? [["last", `${timeOf(last.at)} ${last.state}: ${last.reason}`]] : []),
    ...(skipped > 0 ? [["skipped", `${counted(skipped, "time")}, while that card was open`]] : []),
  ];
  return facts.flatMap(([key, text = ""]) =>
    paragraph(text, width - labelWidth, undefined, Infinity).map((row, at) => [
      fit(at === 0 && dim(key), labelWidth),
      row,
    ]),
  );
}

export function schedulesPage(canvas: Canvas, size: Size): Line[] {
  const { state } = canvas;
  const { schedules: rows, obstacle } = state.schedules;
  const [schedule, width] = [selectedSchedule(state), size.width - 4];
  const empty = 'There are no schedules. Add one with: clt schedule add NAME --every 1d "…"';
  const frame = { title: [bold("Schedules"), " ", dim(String(rows.length))] };
  const warning = obstacle && `${obstacle.reason}${obstacle.next ? ` Next: ${obstacle.next}` : ""}`;
  const pane = schedule && {
    lines: [...scheduleLines(schedule, width), ...(warning ? ["", ...paragraph(warning, width, yellow)] : [])],
    frame: { title: bold(schedule.name) },
  };
  return tableOverPane(canvas, { list: "schedules", rows, columns: columnsAt(state.now), empty, frame }, pane, size);
}
