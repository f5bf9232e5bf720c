/** The morning page, for a terminal and as Markdown. */
import type { Item, Report } from "../../../actors/operations/review/report.ts";
import { counted, money, thousands, timeOf } from "../../wording.ts";
import { style, type Text } from "../view.ts";
import { fit, widthOf } from "./widths.ts";

const { bold, dim, red, green, cyan, magenta } = style;

const projectWidthMax = 14;
const titleWidthMax = 30;
const commandWidthMax = 49;
const gapsWidth = 7;
/** For the project, the title and the reason together. */
const roomMin = 24;

const withTime = ({ due, ...item }: Report["scheduled"][number]): Item =>
  due === null ? item : { ...item, reason: `Next at ${timeOf(due)}. ${item.reason}` };

const sectionsOf = ({ landed, waiting, failed, running, stacked, stalled, scheduled }: Report) =>
  [
    { name: "Landed", items: landed, colour: green },
    { name: "Waiting for you", items: waiting, colour: magenta },
    { name: "On a lane, not landed", items: stacked, colour: cyan },
    { name: "Failed", items: failed, colour: red },
    { name: "Queued, not starting", items: stalled, colour: magenta },
    { name: "Still running", items: running, colour: cyan },
    { name: "Scheduled", items: scheduled.map(withTime), colour: dim },
  ].filter(({ items }) => items.length > 0);

const isFinished = ({ state }: Item): boolean => ["done", "reverted", "stacked"].includes(state);

function detailOf(item: Item): string {
  if (!isFinished(item)) return item.reason;
  if (item.state === "reverted" && item.commit === null) return item.state;
  const checks = item.checks === "passed" ? null : item.checks === "waived" ? "checks waived" : "no checks";
  return [
    item.state === "reverted" && "reverted",
    checks,
    item.commit?.slice(0, 7) ?? (item.changedFiles === 0 ? "no change of its own" : "uncommitted"),
  ]
    .filter(Boolean)
    .join(", ");
}

function totals({ since, queued, tokens, cost }: Report): string {
  const dollars =
    cost.unpriced === 0 ? money(cost.dollars) : cost.dollars > 0 ? `at least ${money(cost.dollars)}` : "cost unknown";
  const used = tokens.runs > 0 && `${thousands(tokens.input)} tokens in, ${thousands(tokens.output)} out, ${dollars}`;
  const unknown = tokens.unknown > 0 && `usage unknown for ${counted(tokens.unknown, "run")}`;
  return `Since ${timeOf(since)}: ${[used || (!unknown && "no tokens used"), unknown, queued > 0 && `${queued} still queued`].filter(Boolean).join("; ")}.`;
}

/** A line for each task. On a terminal it is cut to the width, and all else gives way to the command. */
export function reportLines(report: Report, columns: number): Text[] {
  const sections = sectionsOf(report);
  const all = sections.flatMap(({ items }) => items);
  const widest = (text: (item: Item) => string, max: number) =>
    Math.min(Math.max(...all.map((item) => widthOf(text(item)))), max);
  const commands = widest((item) => item.next ?? "", commandWidthMax);
  const room = Math.max(columns - commands - gapsWidth, roomMin);
  const project = widest((item) => item.project, Math.min(projectWidthMax, Math.floor(room / 3)));
  const title = widest((item) => item.title, Math.floor(Math.min(titleWidthMax, columns / 5, (room - project) / 2)));
  const roomFor = (item: Item) =>
    room - project - title + (isFinished(item) ? Math.max(commands - widthOf(item.next ?? ""), 0) : 0);
  const line = (item: Item): Text => {
    const next = item.next ?? "";
    const detail = columns === Infinity ? detailOf(item) : fit(detailOf(item), roomFor(item));
    return [" ", dim(fit(item.project, project)), "  ", fit(item.title, title), "  ", detail, "  ", dim(next)];
  };
  return [
    ...sections.flatMap(({ name, items, colour }) => [bold(colour(`${name} (${items.length})`)), ...items.map(line)]),
    all.length === 0 && "Nothing has run, and nothing waits for you.",
    totals(report),
  ];
}

const cell = (text: string): string => text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>|&!~]/g, "\\$&");

export function reportMarkdown(report: Report): string[] {
  const row = (item: Item) =>
    `| ${[item.project, item.title, detailOf(item)].map(cell).join(" | ")} | ${item.next ? `\`\` ${item.next.replaceAll("|", "\\|")} \`\`` : ""} |`;
  const tables = sectionsOf(report).flatMap(({ name, items }) => [
    "",
    `## ${name} (${items.length})`,
    "",
    "| Project | Task | Result | Next |",
    "| --- | --- | --- | --- |",
    ...items.map(row),
  ]);
  return ["# clt report", "", totals(report), ...tables];
}
