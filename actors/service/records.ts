/** What the state folder holds about the service. None of it is in the store, so `stop` never needs that. */
import { statSync } from "node:fs";
import { join } from "node:path";
import { readJson } from "../../runtime/files.ts";
import { isAlive, type Identity } from "../../runtime/keeper/process-table.ts";
import type { Manager } from "../../runtime/service/manager.ts";
import { stateFolder } from "../state/paths.ts";

/** What `clt agent start` set up. */
export interface Installation extends Pick<Manager, "kind" | "name" | "file"> {
  version: string;
  build: string;
  pin: string;
  node: string;
  /** The same few variables as in the service's file. */
  env: Record<string, string>;
}

/** What the service's latest process said of itself. The file's modification time is its heartbeat. */
export interface Presence {
  identity: Identity;
  startedAt: number;
  /** The variables that it has. Only their names. */
  variables: string[];
  /** Why it is not serving. */
  failure: string | null;
}

export const serviceFolder = (): string => join(stateFolder(), "service");
export const installationPath = (): string => join(serviceFolder(), "installation.json");
export const presencePath = (): string => join(serviceFolder(), "heartbeat.json");

/** A damaged record is as good as none: whatever wrote it can do so again, and `stop` does without. */
export function readRecord<T extends object>(path: string, field: keyof T): T | null {
  try {
    const record = readJson<T>(path);
    return record?.[field] ? record : null;
  } catch {
    return null;
  }
}

export const readInstallation = (): Installation | null => readRecord<Installation>(installationPath(), "env");

export const readPresence = (): Presence | null => readRecord<Presence>(presencePath(), "identity");

export const lastHeartbeat = (): number | null =>
  statSync(presencePath(), { throwIfNoEntry: false })?.mtime.getTime() ?? null;

export function servicePid(): number | null {
  const identity = readPresence()?.identity ?? null;
  return identity && isAlive(identity) ? identity.pid : null;
}
