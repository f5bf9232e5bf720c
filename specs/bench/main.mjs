// `npm run bench [NAME...]` measures the rows whose names contain any NAME, or all of them.
//
// Each module in rows/ exports `rows`: a list of `{ name, unit, target, measure(world) }`. `measure` gets a fresh world
// and returns the figure, or `{ figure, target, note }` when the target is measured too. Lower is better.
import { readdirSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { createWorld } from "../support/world.mjs";

const folder = new URL("rows/", import.meta.url);
const groups = await Promise.all(readdirSync(folder).map((file) => import(new URL(file, folder))));
const all = groups.flatMap(({ rows }) => rows);
const wanted = process.argv.slice(2);
const rows = all.filter(({ name }) => wanted.length === 0 || wanted.some((part) => name.includes(part)));
if (rows.length === 0) {
  console.error(`No row matches. The rows are:\n${all.map(({ name }) => `  ${name}`).join("\n")}`);
  process.exit(2);
}

const width = Math.max(...rows.map(({ name }) => name.length));
const print = (name, figure, target, verdict, note = "") =>
  console.log(
    `${name.padEnd(width)}  ${figure.padStart(10)}  ${target.padStart(11)}  ${verdict.padEnd(6)}  ${note}`.trimEnd(),
  );

console.log(`Node ${process.versions.node} on ${process.platform}, ${availableParallelism()} x ${cpus()[0]?.model}`);
console.log("Figures are medians. N is the time of `node -e 0`, measured in turn with each sample.\n");
print("Row", "Figure", "Target", "");

let interrupted = false;
process.on("SIGINT", () => (interrupted = true));

for (const row of rows) {
  const world = await createWorld();
  try {
    const measured = await row.measure(world);
    const { figure, target = row.target, note } = typeof measured === "number" ? { figure: measured } : measured;
    const show = (value) => `${Number(value.toFixed(2))} ${row.unit}`;
    print(row.name, show(figure), `<= ${show(target)}`, figure <= target ? "met" : "missed", note);
    if (!(figure <= target)) process.exitCode = 1;
  } finally {
    await world.close();
  }
  if (interrupted) process.exit(130);
}
