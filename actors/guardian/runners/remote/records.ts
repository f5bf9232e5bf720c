/** Every box that may exist. Its record is written before it is made, and removed after it is gone. */
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { listFolder, readJson, removePath, writeJson } from "../../../../runtime/files.ts";
import { isAlive, type Identity } from "../../../../runtime/keeper/process-table.ts";
import type { RunnerOptions } from "../../../config/runners.ts";
import { stateFolder } from "../../../state/paths.ts";
import { isStarted } from "../../../state/requests.ts";
import type { Box, Release } from "../transports/transport.ts";

export interface BoxRecord {
  format: 1;
  name: string;
  root: string;
  task: string;
  generation: number;
  runner: string;
  /** As they were when it was made, so that it is found whatever becomes of the settings. Never with `env`. */
  options: RunnerOptions;
  /** What it is to be. */
  state: "held" | Exclude<Release, "pin">;
  /** The transport has yet to be told. */
  owed: boolean;
  /** It has been up. If it is not found after that, it is gone rather than still to be made. */
  provided: boolean;
  /** A person gave it up while it could not be reached. Nothing that it has done since counts. */
  fenced?: true;
  /** It was asked for, or holds the only copy of something. Only a person, or `retention`, removes it. */
  pinned?: true;
  /** The `clt console` that it is for, in place of a task. */
  owner?: Identity;
  at: number;
}

const folder = () => join(stateFolder(), "boxes");
const pathOf = (name: string) => join(folder(), `${name}.json`);

export const readBox = (name: string): BoxRecord | null => readJson<BoxRecord>(pathOf(name));

const stemOf = (task: string) =>
  `clt-${task
    .toLowerCase()
    .replace(/[^a-z0-9]/g, "")
    .slice(0, 20)}-`;

export const newBoxName = (task: string, generation: number): string =>
  `${stemOf(task)}${generation}-${randomBytes(4).toString("hex")}`;

export const listBoxes = (stem = "clt-"): BoxRecord[] =>
  listFolder(folder()).flatMap(
    (file) => (file.startsWith(stem) && file.endsWith(".json") && readBox(file.slice(0, -5))) || [],
  );

export const boxesOfTask = (root: string, task: string): BoxRecord[] =>
  listBoxes(stemOf(task)).filter((box) => box.root === root && box.task === task);

export const boxOf = ({ name, root, task, generation }: BoxRecord): Box => ({
  name,
  root,
  run: `${task}/${generation}`,
});

/** Its task has been lost, store and checkpoint, or its console has died. */
export const isOrphan = ({ state, root, task, owner }: BoxRecord): boolean =>
  (state === "held" || state === "park") && !(owner ? isAlive(owner) : isStarted(root, task));

export function writeBox(box: BoxRecord, change: Partial<BoxRecord> = {}): BoxRecord {
  const changed = { ...box, ...change, at: Date.now() };
  writeJson(pathOf(box.name), changed);
  return changed;
}

export const forgetBox = (name: string): void => removePath(pathOf(name));
