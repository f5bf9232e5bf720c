import type { scheduleOperations } from "../../../actors/operations/schedules/index.ts";
import type { Listing } from "../../../actors/operations/schedules/list.ts";
import type { ScheduleView } from "../../../actors/schedules/overview.ts";
import { counted, duration, timeOf } from "../../wording.ts";
import { style, type Text, type Views } from "../view.ts";
import { obstacleLines, ordered } from "./progress.ts";

const { bold, dim, yellow } = style;

const field = (label: string, text: Text): Text => ["  ", dim(label.padEnd(9)), " ", text];

function nextOf({ name, approved, next, last }: ScheduleView): Text {
  if (!approved) return yellow(`Not until you have read it and run: clt schedule approve ${name}`);
  if (next === null) return "never";
  const when = next > Date.now() ? `in ${duration(next - Date.now())}` : "overdue";
  const isOpen = last && !["done", "stacked", "dropped"].includes(last.state);
  return [`${timeOf(next)} (${when})`, isOpen && ", unless its last card is still open"];
}

export const scheduleLine = (view: ScheduleView): Text => [dim("schedule"), " ", bold(view.name), " ", nextOf(view)];

/** All of a schedule is shown, since a person approves it by what they read here. */
export function scheduleLines(view: ScheduleView): Text[] {
  const { name, last, skipped } = view;
  const { every, cron, timezone, ...rest } = view.schedule;
  const values = Object.entries(rest).flatMap(([key, value]) =>
    [value].flat().map((one) => [key, String(one)] as const),
  );
  return [
    [bold(name), "  ", cron === undefined ? `every ${every}` : `cron ${cron}`, timezone && ` (${timezone})`],
    ...values.map(([key, value]) => field(key, value.replaceAll("\n", `\n${" ".repeat(12)}`))),
    field(
      "last",
      last ? [timeOf(last.at), " ", last.task && [dim(last.task), " "], `${last.state}: ${last.reason}`] : "never",
    ),
    skipped > 0 && field("skipped", `${counted(skipped, "time")}, while that card was open`),
    field("next", nextOf(view)),
  ];
}

function listingLines({ schedules, obstacle }: Listing): Text[] {
  if (schedules.length === 0) return ['There are no schedules. Add one with: clt schedule add NAME --every 1d "…"'];
  return [
    ...schedules.flatMap((view, at) => [at > 0 && "", ...scheduleLines(view)]),
    ...(obstacle ? ["", ...obstacleLines(obstacle)] : []),
  ];
}

export const views: Views<typeof scheduleOperations> = {
  "schedule add": { lines: (listing) => ["Added to clt.toml:", ...listingLines(listing)] },
  "schedule list": { lines: listingLines },
  "schedule approve": { lines: (listing) => ["Approved:", ...listingLines(listing)] },
  "schedule remove": { lines: ({ removed }) => [`Removed ${removed}. Its cards stay on the board.`] },
  "schedule run": ordered,
};
