import { agentNames, efforts } from "../../machines/rules/task.ts";
import type { Params } from "./operation.ts";

/** The options that `add`, `edit` and `run` share. */
export const taskOptions = {
  lane: { kind: "string", help: "Tasks of one lane run in board order" },
  review: { kind: "boolean", help: "Wait for approval before Done" },
  agent: { kind: "string", choices: agentNames, help: "The agent to use" },
  model: { kind: "string", help: "The model to use" },
  effort: { kind: "string", choices: efforts, help: "How hard the model thinks" },
  verify: { kind: "strings", help: "A check to run in place of the project's; may be repeated" },
  directory: { kind: "string", help: "Where to work, relative to the project" },
} as const satisfies Params;
