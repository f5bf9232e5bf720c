import { style, type Text } from "../view.ts";
import { fit, widthOf } from "./widths.ts";

const cellWidthMax = 48;

/** Lines up `rows` under the first, which is the heading. The last column is never cut; `numbers` are set to the right. */
export function table(
  rows: readonly (readonly string[])[],
  numbers: (column: number) => boolean = () => false,
): Text[] {
  const widths = (rows[0] ?? []).map((_, at) =>
    rows.reduce((most, row) => Math.max(most, Math.min(widthOf(row[at] ?? ""), cellWidthMax)), 0),
  );
  return rows.map((row, line) => {
    const cells = row.map((cell, at) =>
      numbers(at) ? cell.padStart(widths[at] ?? 0) : at === row.length - 1 ? cell : fit(cell, widths[at] ?? 0),
    );
    const text = cells.join("  ").trimEnd();
    return line === 0 ? style.dim(text) : text;
  });
}
