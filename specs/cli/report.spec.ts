import { expect, test } from "vitest";
import { reportLines } from "../../ui/cli/views/report.ts";
import { textOf } from "../../ui/terminal/line.ts";

test.each(["clt diff k3f9x2", 'clt -C payments-service threads reply k3f9x2 "…"'])(
  "a report fits 80 columns, with all of `%s`",
  (next) => {
    const long = "Long words ".repeat(9);
    const waiting = [{ project: "payments-service", title: long, state: "blocked", reason: long, next }];
    const rest = {
      landed: [],
      failed: [],
      running: [],
      stacked: [],
      stalled: [],
      scheduled: [],
      since: 0,
      tokens: {},
      cost: { dollars: 0 },
    };
    const row = textOf(reportLines({ ...rest, waiting }, 80)[1]);
    expect([row.length, row.endsWith(next)]).toEqual([80, true]);
  },
);
