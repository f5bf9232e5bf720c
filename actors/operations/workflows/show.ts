import { builtInWorkflows } from "../../../machines/rules/workflow.ts";
import { Failure } from "../../../runtime/errors.ts";
import { loadShared } from "../../config/settings.ts";
import { loadWorkflow, type Workflow } from "../../workflows/load.ts";
import type { Call } from "../operation.ts";
import { settingsFor } from "../settings.ts";
import type { InputOf } from "./index.ts";
import type { Progress } from "./of-task.ts";

export interface Listed {
  name: string;
  description: string | null;
  builtIn: boolean;
  /** Whether a task that names none follows it. */
  usual: boolean;
}

/** `run` is there for a task's, and null if that has not begun. */
export type Drawn = Listed & Workflow & { run?: Progress | null };

export async function workflow({ name, task, mermaid }: InputOf<"workflow">, call: Call): Promise<Listed[] | Drawn> {
  const { root } = call;
  if (task && name !== undefined) throw new Failure("usage", "Give the name of a workflow or --task, not both.");
  if (mermaid && name === undefined && !task)
    throw new Failure("usage", "--mermaid needs the name of a workflow.", "`clt workflow` lists them.");
  const settings = settingsFor(call);
  const all = [
    ...Object.entries(builtInWorkflows).map(([each, description]) => ({ name: each, description, builtIn: true })),
    ...[...loadShared(root).workflows].map(([each, { description }]) => ({ name: each, description, builtIn: false })),
  ].map((listed) => ({ ...listed, usual: listed.name === settings.workflow }));
  if (task) {
    const own = (await import("./of-task.ts")).workflowOfTask(task, call);
    const named = own.name ?? "default";
    const listed = all.find((each) => each.name === named);
    return { description: null, builtIn: false, usual: false, ...listed, ...own, name: named };
  }
  if (name === undefined) return all;
  return { ...loadWorkflow(root, name, settings), ...(all.find((each) => each.name === name) as Listed) };
}
