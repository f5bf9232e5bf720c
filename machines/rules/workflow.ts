/** A workflow is a graph of steps, wired by their results. A run freezes the one that it follows. */
import type { Choices } from "./account.ts";
import type { Settings } from "./settings.ts";
import type { TaskType } from "./task.ts";

export type WorkType = TaskType | "goal";

/**
 * Where a result leads, besides another step: `@land` to Done, or to Review if anything calls for it; `@review` to
 * Review; `@retry` to a new run, which spends an attempt; `@block` to a person, and then to a new run;
 * `@hold` to a person, and then back to landing.
 */
export type Exit = "@land" | "@review" | "@retry" | "@block" | "@hold";

/** The results that each kind of step must have a wire for. */
interface Results {
  agent: "completed" | "unreported";
  /** A fresh session that can only read judges the work. */
  evaluate: "passed" | "failed" | "unsure";
  command: "passed" | "failed";
  /** Runs its command again and again, with no job slot in between, until that exits with 0. */
  poll: "passed";
  gate: "approved" | "rejected";
  /** The project's `verify`. */
  checks: "passed" | "failed";
  /** Runs the check that failed on the project as it stood before the task. */
  baseline: "failsThere" | "passesThere";
  subtasks: "done";
}

export type StepKind = keyof Results;

/** What any other kind of step leaves in a worktree is cleared away, and never becomes part of the work. */
export const makesWork = (kind: StepKind): boolean => kind === "agent" || kind === "command";

export const isByAgent = (kind: StepKind | null): boolean => kind === "agent" || kind === "evaluate";

const usualResults = ["completed", "unreported", "passed", "failed", "timeout", "tokens", "exhausted"];

/** Those that the workflow's author made up for this step. */
export const ownResults = ({ on }: Step): string[] =>
  Object.keys(on).filter((result) => !usualResults.includes(result));

/** What `{{name}}` can stand for in a prompt, a command or a gate's message, beside `{{kv.KEY}}`. */
export const templateNames = ["task", "title", "id", "criteria", "output"] as const;

export const placeholder = /\{\{\s*([a-z]+|kv\.[\w.-]+)\s*\}\}/g;

interface StepOptions extends Choices {
  /** How often one run may enter it, and where to go instead after that. */
  limit?: { visits: number; otherwise: string };
  /** A template: an agent's or evaluator's instructions, a command or poll's shell text, or a gate's message. */
  text?: string;
  /** Past them, the results are `timeout` and `tokens`, which lead to `@block` unless they are wired. */
  timeoutMs?: number;
  tokens?: number;
  /** For a poll. */
  everyMs?: number;
  /** A command that gets a pty, which `clt attach` joins. */
  terminal?: boolean;
  runner?: string;
}

/** Any further name in `on` is a result that an agent, a command or a poll can give by printing `RESULT: name`. */
export type Step = {
  [Kind in StepKind]: StepOptions & { kind: Kind; on: Record<Results[Kind], string> & Partial<Record<string, string>> };
}[StepKind];

export interface Workflow {
  /** Absent for the default one. */
  name?: string;
  start: string;
  steps: Record<string, Step>;
  /** Where the finalizer's answers lead. `stale` is the checks, which `@land` also goes through if they are due. */
  landing: Record<"stale" | "conflict" | "rejected", string>;
}

export const usesAgent = ({ steps }: Workflow): boolean => Object.values(steps).some(({ kind }) => isByAgent(kind));

/** Whether it has an agent to mend what landing objects to. */
export const canMend = ({ landing }: Workflow): boolean => !landing.conflict.startsWith("@");

/** Starts the name of each step that clt adds to a workflow. */
export const added = "_";

/**
 * Adds what every workflow ends with: the checks, their repair, and what landing may call for. Repairs lead back to
 * the checks and then land, without passing the workflow's own steps again.
 */
export function completed(own: Pick<Workflow, "name" | "start" | "steps">, settings: Settings): Workflow {
  const byAgent = Object.values(own.steps).some(({ kind }) => kind === "agent");
  const { steps, landing } = defaultWorkflow(byAgent ? "agent" : "command", settings);
  const renamed = (target: string) => (target.startsWith("@") ? target : added + target);
  const rewired = <T extends object>(wires: T) =>
    Object.fromEntries(Object.entries(wires).map(([result, target]) => [result, renamed(target as string)])) as T;
  const ending = Object.entries(steps)
    .filter(([name]) => name !== "agent" && name !== "command")
    .map(([name, { on, limit, kind }]) => {
      const step = {
        kind,
        on: rewired(on),
        ...(limit && { limit: { ...limit, otherwise: renamed(limit.otherwise) } }),
      };
      return [added + name, step as Step] as const;
    });
  return { ...own, steps: { ...own.steps, ...Object.fromEntries(ending) }, landing: rewired(landing) };
}

export const builtInWorkflows = {
  default: "The agent, then the checks, with repair rounds",
  reviewed: "The same, and then an evaluator that tries to find fault with the work",
};

export function builtInWorkflow(name: string, settings: Settings): Workflow | null {
  const usual = defaultWorkflow("agent", settings);
  if (name !== "reviewed") return name === "default" ? usual : null;
  const { agent, repair, baseline } = usual.steps as Record<"agent" | "repair" | "baseline", Step>;
  const steps: Record<string, Step> = {
    agent,
    checks: { kind: "checks", on: { passed: "evaluate", failed: "repair" } },
    repair,
    baseline,
    evaluate: { kind: "evaluate", on: { passed: "@land", failed: "revise", unsure: "@review" } },
    revise: { ...agent, limit: { visits: settings.repairs, otherwise: "@review" } },
  };
  const whole = completed({ name, start: "agent", steps }, settings);
  // What is mended for the sake of landing is evaluated again.
  const again = Object.entries(whole.steps).map(([own, step]) => [
    own,
    step.kind === "agent" ? { ...step, on: agent.on } : step,
  ]);
  return { ...whole, steps: Object.fromEntries(again) as Workflow["steps"] };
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
