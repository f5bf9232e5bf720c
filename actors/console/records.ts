/** What the state folder holds about consoles: those that run, and the one that the service is to run. */
import { join } from "node:path";
import { Failure, messageOf } from "../../runtime/errors.ts";
import { listFolder, removePath, writeJson } from "../../runtime/files.ts";
import { isAlive, processTable, type Identity } from "../../runtime/keeper/process-table.ts";
import { readRecord } from "../service/records.ts";
import { projectKey, stateFolder } from "../state/paths.ts";
import type { Reach } from "./reach.ts";

/** What `clt serve start` chose. */
export interface Saved {
  /** New each time, so that a console can say which choice it runs. */
  id: string;
  address: string;
  reach: Reach;
}

export interface Running {
  identity: Identity;
  address: string;
  /** The direct address, if the first is a public one. */
  local: string | null;
  shell: boolean;
  gfx: boolean;
  /** The choice that it runs for the service. Null in a terminal. */
  saved: string | null;
  /** The project in which it was started. */
  home: string | null;
}

/** Why the service's console did not start. */
export interface Trouble {
  saved: string;
  message: string;
  hint?: string;
}

export const consoleFolder = (): string => join(stateFolder(), "console");
export const savedPath = (): string => join(stateFolder(), "console.json");
const troublePath = (): string => join(consoleFolder(), "trouble.json");
const runningFolder = (): string => join(consoleFolder(), "running");

export const readSaved = (): Saved | null => readRecord<Saved>(savedPath(), "reach");

export function troubleOf({ id }: Saved): Trouble | null {
  const trouble = readRecord<Trouble>(troublePath(), "message");
  return trouble?.saved === id ? trouble : null;
}

export function reportTrouble({ id }: Saved, error: unknown): void {
  const hint = error instanceof Failure ? error.hint : undefined;
  writeJson(troublePath(), { saved: id, message: messageOf(error), hint } satisfies Trouble, { fsync: false });
}

const recordsOfRunning = () =>
  listFolder(runningFolder()).flatMap((name) => {
    const path = join(runningFolder(), name);
    return /^\d+$/.test(name) ? { path, record: readRecord<Running>(path, "identity") } : [];
  });

/** Those with a public address come first, and then the service's. */
export function runningConsoles(): Running[] {
  const rank = ({ local, saved }: Running) => Number(local !== null) * 2 + Number(saved !== null);
  return recordsOfRunning()
    .flatMap(({ record }) => (record && isAlive(record.identity) ? record : []))
    .sort((a, b) => rank(b) - rank(a));
}

/** Says that this process is a console. Returns the function that takes it back. */
export function announce(running: Omit<Running, "identity">): () => void {
  for (const { path, record } of recordsOfRunning()) if (!isAlive(record?.identity ?? null)) removePath(path);
  const path = join(runningFolder(), String(process.pid));
  writeJson(path, { ...running, identity: processTable.get(process.pid) }, { fsync: false });
  return () => removePath(path);
}

/** Of a console that shows this project, if there is one. It holds no secret: only a logged-in browser sees the task. */
export function linkTo(
  { root, registered }: { root: string; registered: boolean },
  task: string | null,
): string | null {
  const running = runningConsoles().find(({ home }) => registered || home === root);
  // The service's may be a moment behind the daemon that starts it.
  const address = running?.address ?? (registered ? readSaved()?.address : undefined);
  const place = `/p/${encodeURIComponent(projectKey(root))}${task ? `/t/${encodeURIComponent(task)}` : ""}`;
  return address ? `${address}#${place}` : null;
}
