/** Checks an operation's input against its params, whether it came from arguments or over the socket. */
import { places } from "../../machines/rules/task.ts";
import { Failure } from "../../runtime/errors.ts";
import type { Input, Param, Params } from "./operation.ts";
import { nearest } from "./suggest.ts";

const nestingMax = 64;

export const kebab = (name: string): string => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

/** How help and errors write a param. */
export const labelOf = (name: string, param: Param): string =>
  param.positional ? `<${kebab(name)}>` : `--${kebab(name)}`;

export const usageError = (command: string, message: string, hint?: string): Failure =>
  new Failure("usage", message, hint ?? `Run \`${`clt ${command}`.trim()} --help\` for its arguments and examples.`);

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const isString = (value: unknown): value is string => typeof value === "string";

const isPlace = (value: unknown): boolean => places.some((place) => place === value);

function isTask(value: unknown, depth = 0): boolean {
  if (!isRecord(value) || depth > nestingMax) return false;
  if ("id" in value) return isString(value.id) && value.id !== "";
  const { status, index, parent } = value;
  const isIndex = Number.isSafeInteger(index) && Number(index) >= 1;
  return isPlace(status) && isIndex && (parent === undefined || isTask(parent, depth + 1));
}

const kinds: Record<Param["kind"], { expected: string; accepts(value: unknown): boolean }> = {
  task: { expected: "a task: {id} or {status, index}", accepts: isTask },
  tasks: {
    expected: "a list of tasks, each {id} or {status, index}",
    accepts: (value) => Array.isArray(value) && value.every((each) => isTask(each)),
  },
  status: { expected: `one of ${places.join(", ")}`, accepts: isPlace },
  text: { expected: "text", accepts: isString },
  string: { expected: "text", accepts: isString },
  strings: { expected: "a list of texts", accepts: (value) => Array.isArray(value) && value.every(isString) },
  integer: { expected: "a whole number", accepts: Number.isSafeInteger },
  boolean: { expected: "true or false", accepts: (value) => typeof value === "boolean" },
};

export function checkInput(command: string, params: Params, input: unknown): Input<Params> {
  if (!isRecord(input)) throw usageError(command, `The input of \`${command}\` must be an object.`);
  for (const name of Object.keys(input)) {
    if (!Object.hasOwn(params, name)) throw usageError(command, `\`${command}\` has no parameter '${name}'.`);
  }
  for (const [name, param] of Object.entries(params)) {
    const problem = problemWith(input[name], labelOf(name, param), param);
    if (problem) throw usageError(command, problem);
  }
  return input as Input<Params>;
}

function problemWith(value: unknown, label: string, { kind, required, choices }: Param): string | null {
  const valid = choices ? ` Valid values: ${choices.join(", ")}.` : "";
  if (value === undefined) return required ? `Missing ${label}.${valid}` : null;
  if (!kinds[kind].accepts(value)) return `${label} must be ${kinds[kind].expected}.`;
  const stray = choices && [value].flat().find((each) => isString(each) && !choices.includes(each));
  if (!isString(stray)) return null;
  const guess = nearest(stray, choices ?? []);
  return `Invalid value '${stray}' for ${label}.${guess ? ` Did you mean ${guess}?` : ""}${valid}`;
}
