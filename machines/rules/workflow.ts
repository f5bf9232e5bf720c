/** A workflow is a graph of steps, wired by their results. A run freezes the one that it follows. */
import type { Settings } from "./settings.ts";
import type { TaskType } from "./task.ts";

export type WorkType = TaskType | "goal";

/**
 * Where a result leads, besides another step: `@land` to Done, or to Review if anything calls for it; `@review` to
 * Review; `@retry` to a new run, which spends an attempt; `@block` to a person, and then to a new run;
 * `@hold` to a person, and then back to landing.
 */
export type Exit = "@land" | "@review" | "@retry" | "@block" | "@hold";

interface Results {
  agent: "completed" | "unreported";
  command: "passed" | "failed";
  checks: "passed" | "failed";
  /** Runs the check that failed on the project as it stood before the task. */
  baseline: "failsThere" | "passesThere";
  subtasks: "done";
}

export type StepKind = keyof Results;
export type StepResult = Results[StepKind];

export type Step = {
  [Kind in StepKind]: {
    kind: Kind;
    on: Record<Results[Kind], string>;
    /** How often one run may enter it, and where to go instead after that. */
    limit?: { visits: number; otherwise: string };
  };
}[StepKind];

export interface Workflow {
  start: string;
  steps: Record<string, Step>;
  /** Where the finalizer's answers lead. */
  landing: Record<"stale" | "conflict" | "rejected", string>;
}

const conflictRoundsMax = 5;

export function defaultWorkflow(type: WorkType, { repairs }: Settings): Workflow {
  const baseline: Step = { kind: "baseline", on: { failsThere: "@review", passesThere: "@retry" } };
  const landing = { stale: "checks", conflict: "@block", rejected: "@hold" };
  switch (type) {
    case "agent": {
      const agent = { kind: "agent", on: { completed: "checks", unreported: "checks" } } as const;
      const repair: Step = { ...agent, limit: { visits: repairs, otherwise: "baseline" } };
      const checks: Step = { kind: "checks", on: { passed: "@land", failed: "repair" } };
      const resolve: Step = { ...agent, limit: { visits: conflictRoundsMax, otherwise: "@block" } };
      const amend: Step = { ...agent, limit: { visits: repairs, otherwise: "@hold" } };
      const steps = { agent, checks, repair, baseline, resolve, amend };
      return { start: "agent", steps, landing: { stale: "checks", conflict: "resolve", rejected: "amend" } };
    }
    // A command may not be safe to repeat, so only a person runs it again.
    case "command":
      return {
        start: "command",
        landing,
        steps: {
          command: { kind: "command", on: { passed: "checks", failed: "@block" } },
          checks: { kind: "checks", on: { passed: "@land", failed: "@review" } },
        },
      };
    case "goal":
      return {
        start: "subtasks",
        landing,
        steps: {
          subtasks: { kind: "subtasks", on: { done: "checks" } },
          checks: { kind: "checks", on: { passed: "@land", failed: "@review" } },
        },
      };
    case "gate":
      return { start: "@land", steps: {}, landing: { ...landing, stale: "@land" } };
  }
}
