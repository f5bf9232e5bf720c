import type { accountOperations } from "../../../actors/operations/accounts/index.ts";
import { counted } from "../../wording.ts";
import { style, type ViewOf } from "../view.ts";
import { showCommands } from "./progress.ts";
import { fit, widthOf } from "./widths.ts";

const { dim, green, red, yellow } = style;

const subjectWidthMax = 24;

const marks = { ok: green("ok  "), warn: yellow("warn"), fail: red("FAIL") };

export const doctor: ViewOf<typeof accountOperations.doctor> = {
  bare: true,
  progress: showCommands,
  lines(findings) {
    const width = Math.min(Math.max(...findings.map(({ subject }) => widthOf(subject))), subjectWidthMax);
    const [failures = 0, warnings = 0] = ["fail", "warn"].map(
      (wanted) => findings.filter(({ level }) => level === wanted).length,
    );
    return [
      ...findings.flatMap(({ level, subject, detail, fix }) => [
        [marks[level], "  ", fit(subject, width), "  ", detail],
        fix !== null && [" ".repeat(width + 8), dim(`Fix: ${fix}`)],
      ]),
      "",
      failures + warnings === 0 ? "All is well." : `${counted(failures, "failure")}, ${counted(warnings, "warning")}.`,
    ];
  },
  exitCode: (findings) => Number(findings.some(({ level }) => level === "fail")),
};
