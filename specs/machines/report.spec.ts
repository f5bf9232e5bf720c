import fc from "fast-check";
import { expect, test } from "vitest";
import { readReport } from "../../machines/rules/report.ts";

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 500 });

const kind = fc.constantFrom("COMPLETED", "BLOCKED", "QUESTION");
const words = fc.stringMatching(/^[a-z][a-z ,.:]{0,40}[a-z.]$/);
const anything = fc
  .array(
    fc.oneof(
      fc.string(),
      kind.map((word) => `${word}: quoted`),
    ),
  )
  .map((lines) => lines.join("\n"));

const dress = fc.constantFrom(
  (word, text) => `${word}: ${text}`,
  (word, text) => `**${word}:** ${text}`,
  (word, text) => `**${word}**: ${text}`,
  (word, text) => `\`${word}: ${text}\``,
  (word, text) => `## ${word}: ${text}`,
  (word, text) => `- ${word} 2030-01-31: ${text}`,
);

test("the last line is the report, however it is dressed and whatever comes before", () => {
  check(anything, dress, kind, words, fc.constantFrom("", "\n", "\r\n \n"), (before, line, kind, text, after) => {
    expect(readReport(`${before}\n${line(kind, text)}${after}`)).toEqual({ kind, text });
  });
});

test("A5: a report that is not on the last line is a quotation", () => {
  check(anything, dress, kind, words, (before, line, kind, text) => {
    expect(readReport(`${before}\n${line(kind, text)}\n${text}`)).toBeNull();
  });
});

test("A5: so is one in the middle of a sentence, in a quote or in a code block", () => {
  check(kind, words, (kind, text) => {
    for (const message of [`${text} ${kind}: x`, `> ${kind}: x`, `"${kind}: x"`, `\`\`\`\n${kind}: x\n\`\`\``])
      expect(readReport(message)).toBeNull();
  });
});

test("a report's text is bounded", () => {
  expect(readReport(`BLOCKED: ${"x".repeat(1e6)}`).text).toHaveLength(1_000);
});
