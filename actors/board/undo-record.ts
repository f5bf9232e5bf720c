import { rmSync } from "node:fs";
import { join } from "node:path";
import { errnoOf } from "../../runtime/errors.ts";
import { listFolder, readText } from "../../runtime/files.ts";
import { stageFile } from "../../runtime/replace.ts";
import { trashFolder, trashPath, type Step } from "./journal.ts";
import { privateFolder, removeFile } from "./layout.ts";

const version = 1;

export interface UndoRecord {
  version: typeof version;
  /** The command and its task, such as `done "Fix login"`. */
  summary: string;
  steps: Step[];
}

const recordPath = (root: string): string => join(privateFolder(root), "undo.json");

/** The change is made by now, so a record that cannot be written only means that there is nothing to undo. */
export function recordUndo(root: string, summary: string, steps: Step[]): void {
  try {
    dropRecord(root);
    for (const name of listFolder(trashFolder(root))) {
      const isKept = steps.some((step) => step.kind === "remove" && step.trash === name);
      if (!isKept) rmSync(trashPath(root, name), { recursive: true });
    }
    const record: UndoRecord = { version, summary, steps };
    stageFile(recordPath(root), JSON.stringify(record), { fsync: false, suffix: "clt" }).commit();
  } catch (error) {
    if (!errnoOf(error)) throw error;
  }
}

export function readRecord(root: string): UndoRecord | null {
  try {
    const record = JSON.parse(readText(recordPath(root)) ?? "null") as UndoRecord | null;
    return record?.version === version && record.steps.length > 0 ? record : null;
  } catch (error) {
    if (errnoOf(error)) throw error;
    return null;
  }
}

export const dropRecord = (root: string): void => removeFile(recordPath(root));
