/** File names in a folder status, which carry the order of its tasks. */
import { extname } from "node:path";

/** The original puts a task first by counting down from 2^64 - 2 after `0000-`. */
const frontPrefix = /^0000-(\d{20})-/;
const frontFirst = 2n ** 64n - 2n;
const numberPrefix = /^(\d{4,9})-/;
const startsWithDate = /^(?:19|20)\d\d-[01]\d-[0-3]\d/;
const slugCharactersMax = 48;

/** Plain string order, as in the original, but for the numbers past 9999 that it would put first. */
export function orderKey(name: string): string {
  if (frontPrefix.test(name)) return `0${name.toLowerCase()}`;
  const long = /^[1-9]\d{4}(?=-)|^[1-9]\d{5}(?=-)/.exec(name)?.[0];
  return `1${long ? `:${long.length}` : ""}${name.toLowerCase()}`;
}

export const withoutOrder = (name: string): string =>
  startsWithDate.test(name) ? name : name.replace(frontPrefix.test(name) ? frontPrefix : numberPrefix, "") || name;

/** The text of a task whose file is empty. */
export function textFromName(name: string): string {
  const stem = withoutOrder(name);
  return (
    stem
      .slice(0, stem.length - extname(stem).length)
      .replace(/[-_]+/g, " ")
      .trim() || stem
  );
}

export function fileNameFor(title: string): string {
  const words = title
    .normalize()
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")
    .replace(/^-/, "");
  return `${[...words].slice(0, slugCharactersMax).join("").replace(/-$/, "") || "task"}.md`;
}

/** Gives out prefixes that put each new task before all of `names`, or after them, so that none need be renamed. */
export function prefixes(names: readonly string[], end: "first" | "last"): () => string {
  let front = frontFirst + 1n;
  let back = names.length;
  for (const name of names) {
    const number = frontPrefix.exec(name)?.[1];
    if (number !== undefined && BigInt(number) < front) front = BigInt(number);
    if (number === undefined) back = Math.max(back, Number(/^(\d{4,6})-/.exec(name)?.[1] ?? 0));
  }
  return end === "first"
    ? () => `0000-${String(--front).padStart(20, "0")}-`
    : () => `${String(++back).padStart(4, "0")}-`;
}
