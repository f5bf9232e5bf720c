import { ESLint } from "eslint";
import ts from "typescript-eslint";
import { expect, test } from "vitest";
import { checkout } from "../support/index.ts";

// The made-up files are in no TypeScript project, and the rule under test needs no types.
const eslint = new ESLint({ cwd: checkout, overrideConfig: ts.configs.disableTypeChecked });

async function objections(filePath: string, code: string): Promise<(string | null)[]> {
  const [{ messages }] = await eslint.lintText(code, { filePath });
  return messages.map(({ ruleId }) => ruleId);
}

test.each([
  ["ui/cli/x.ts", 'import "../../runtime/errors.ts";'],
  ["ui/cli/x.ts", 'export * from "../../machines/rules/task.ts";'],
  ["actors/board/x.ts", 'await import("../../ui/cli/output.ts");'],
  ["runtime/x.ts", 'export type { Card } from "../machines/rules/task.ts";'],
  ["machines/x.ts", 'import "node:fs";'],
  ["machines/x.ts", 'import "../actors/board/board.ts";'],
  ["machines/rules/x.ts", 'import "xstate";'],
])("the lint rejects, in %s, %s", async (file, code) => {
  expect(await objections(file, code)).toEqual(["no-restricted-syntax"]);
});

test.each([
  ["ui/cli/x.ts", 'import "../../actors/operations/table.ts";'],
  ["actors/board/x.ts", 'import "../../machines/rules/task.ts"; import "../../runtime/errors.ts";'],
  ["machines/x.ts", 'import "xstate"; import "./rules/task.ts";'],
])("the lint allows, in %s, %s", async (file, code) => {
  expect(await objections(file, code)).toEqual([]);
});

test("the lint keeps the clock and randomness out of machines", async () => {
  const found = await objections("machines/x.ts", "export const x = Date.now() + Math.random();");
  expect(found).toEqual(["no-restricted-globals", "no-restricted-properties"]);
});
