/** A tool's JSON Schema, and its arguments as its operation's input. */
import type { Tool } from "@modelcontextprotocol/server";
import { checkInput } from "../../actors/operations/input.ts";
import { Failure, places } from "../../actors/operations/terms.ts";
import type { Offer } from "../../actors/operations/mcp/offers.ts";
import type { Param } from "../../actors/operations/operation.ts";
import { operations } from "../../actors/operations/table.ts";
import { parseTask } from "../cli/tasks.ts";
import { parametersOf } from "./wording.ts";

/** A command line's loose words are one text here. */
const isWords = ({ kind, positional }: Param): boolean => kind === "strings" && !!positional;

const isList = (param: Param): boolean => param.kind === "tasks" || (param.kind === "strings" && !isWords(param));

function propertyOf(param: Param): Record<string, string | string[] | Record<string, string | string[]>> {
  const { kind, help } = param;
  const choices = kind === "status" ? places : param.choices;
  const one = {
    type: kind === "integer" || kind === "boolean" ? kind : "string",
    ...(choices && { enum: [...choices] }),
  };
  const description = help.replace(/; (may be repeated|inside a run, leave it out)$/, "");
  return isList(param) ? { type: "array", items: one, description } : { ...one, description };
}

export function toolOf({ tool, description, params, effect }: Offer): Tool {
  const all = Object.entries(params);
  return {
    name: tool,
    description,
    inputSchema: {
      type: "object",
      properties: Object.fromEntries(all.map(([name, param]) => [name, propertyOf(param)])),
      required: all.filter(([, { required }]) => required).map(([name]) => name),
      additionalProperties: false,
    },
    annotations: { readOnlyHint: effect === "reads", destructiveHint: effect === "decides", openWorldHint: false },
  };
}

function valueOf(param: Param, given: unknown): unknown {
  const { kind } = param;
  const one = (value: unknown) => (kind.startsWith("task") && typeof value === "string" ? parseTask(value) : value);
  if (kind.startsWith("task") && [given].flat().some((value) => typeof value !== "string"))
    throw new Failure("usage", `${JSON.stringify(given)} names no task.`, "Give an id, or a place such as `todo 1`.");
  if (isWords(param) && typeof given !== "string" && !Array.isArray(given))
    throw new Failure("usage", `${JSON.stringify(given)} is not text.`, "Give a string.");
  if (kind === "integer" && typeof given === "number" && given < 0)
    throw new Failure("usage", `${given} is below zero.`, "Give a whole number, from 0.");
  return kind === "tasks" || kind === "strings" ? [given].flat().map(one) : one(given);
}

/** Some models send null for what they mean to leave out. */
export function inputOf(offer: Offer, args: Record<string, unknown>): Record<string, unknown> {
  const { command, tool, params, renamed } = offer;
  const hint = parametersOf(offer);
  const given = Object.entries(args)
    .filter(([, value]) => value !== null)
    .map(([name, value]) => {
      const param = Object.hasOwn(params, name) ? params[name] : undefined;
      if (param) return [name, valueOf(param, value)] as const;
      if (name !== "words" && Object.hasOwn(operations.get(command)?.params ?? {}, name))
        throw new Failure("denied", `An agent may not give '${name}' to the tool ${tool}.`, hint);
      throw new Failure("usage", `The tool ${tool} has no parameter '${name}'.`, hint);
    });
  const own = <T>(entries: readonly (readonly [string, T])[]) =>
    Object.fromEntries(entries.map(([name, value]) => [renamed[name] ?? name, value]));
  return checkInput(command, own(Object.entries(params)), own(given));
}
