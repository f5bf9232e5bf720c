import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fileSource, LineReader, tailOf } from "../../runtime/lines.ts";
import { scratch } from "./bench.ts";

async function linesOf(reader, toEnd) {
  const lines = [];
  for await (const page of reader.pages(toEnd)) lines.push(...page);
  return lines;
}

test("lines come whole and once, wherever the writes divide them", async () => {
  const line = fc.string({ unit: fc.constantFrom("a", " ", "é", "語", "🙂", "\r") });
  const property = fc.asyncProperty(fc.array(line), fc.integer({ min: 1, max: 9 }), async (lines, step) => {
    const bytes = Buffer.from(lines.map((text) => `${text}\n`).join(""));
    let size = 0;
    const read = (offset, length) => bytes.subarray(offset, Math.min(offset + length, size));
    const reader = new LineReader({ size: () => size, read });
    const seen = [];
    while (size < bytes.length) {
      size = Math.min(size + step, bytes.length);
      seen.push(...(await linesOf(reader)));
    }
    expect(seen).toEqual(lines);
  });
  await fc.assert(property, { seed: 1 });
});

test("a missing file is empty, and an unfinished line waits for the end", async () => {
  const path = join(scratch(), "out");
  const reader = new LineReader(fileSource(path));
  expect(await linesOf(reader)).toEqual([]);
  appendFileSync(path, `${"x".repeat(600_000)}\nhalf`);
  expect((await linesOf(reader)).map(({ length }) => length)).toEqual([600_000]);
  expect(await linesOf(reader, true)).toEqual(["half"]);
  expect(await linesOf(reader, true)).toEqual([]);
});

test("a line without end is handed on in pieces", async () => {
  const path = join(scratch(), "out");
  writeFileSync(path, Buffer.alloc(20 << 20, "x"));
  const lengths = (await linesOf(new LineReader(fileSource(path)), true)).map(({ length }) => length);
  expect([lengths.length, lengths[0] + lengths[1]]).toEqual([2, 20 << 20]);
});

test.each([
  [100, "one\ntwo\nthree\n"],
  [8, "three\n"],
  [3, "ee\n"],
])("the last %i bytes start at a line if they can", async (bytes, tail) => {
  const path = join(scratch(), "out");
  writeFileSync(path, "one\ntwo\nthree\n");
  expect(await tailOf(fileSource(path), bytes)).toBe(tail);
});
