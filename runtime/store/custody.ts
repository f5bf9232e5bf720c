/** Opens a store only once it is known to be whole, and keeps the copy that replaces it when it is not. */
import { spawnSync } from "node:child_process";
import { existsSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Row } from "../actor.ts";
import { Failure } from "../errors.ts";
import { listFolder, makePrivateFolder } from "../files.ts";
import { LmdbStore, storeFormat } from "./lmdb.ts";

const quarantinedMax = 5;

export interface Custody {
  /** Holds `store`, `store.backup` and `quarantine`. */
  folder: string;
  /** The path of the built `check.ts`. */
  checker: string;
  /** Which rows of a backup are still true however old it is. Acting on the others could repeat work. */
  outlasts(row: Row): boolean;
}

export interface Recovery {
  damage: string;
  quarantine: string;
  fromBackup: boolean;
}

export async function openStore(custody: Custody): Promise<{ store: LmdbStore; recovery: Recovery | null }> {
  const path = join(custody.folder, "store");
  const damage = existsSync(path) ? findDamage(custody, path) : null;
  const quarantine = damage === null ? null : moveToQuarantine(custody, path);
  const fromBackup = !existsSync(path) && (await rebuild(custody, path));
  const recovery = damage !== null && quarantine !== null ? { damage, quarantine, fromBackup } : null;
  return { store: new LmdbStore(path, "write"), recovery };
}

export async function backUp({ folder }: Custody, store: LmdbStore): Promise<void> {
  const draft = emptyFolder(join(folder, "store.backup.new"));
  await store.copyTo(draft);
  makePrivateFolder(join(folder, "store.backup"));
  renameSync(join(draft, "data.mdb"), join(folder, "store.backup", "data.mdb"));
  rmSync(draft, { recursive: true });
}

export function findDamage({ checker }: Custody, path: string): string | null {
  // LMDB would open an empty file as an empty store.
  if (!statSync(join(path, "data.mdb"), { throwIfNoEntry: false })?.size) return "its data file is empty or missing";
  const check = spawnSync(process.execPath, [checker, path], { encoding: "utf8", env: {} });
  if (check.signal && ["SIGBUS", "SIGSEGV", "SIGABRT", "SIGFPE"].includes(check.signal)) {
    return `reading it ends in ${check.signal}`;
  }
  if (check.status !== 0) {
    const cause = check.error?.message ?? check.signal ?? check.stderr.trim();
    throw new Failure("store", `The store could not be checked: ${cause}`, "Try again, or reinstall.");
  }
  const { format, damage } = JSON.parse(check.stdout) as { format?: number; damage?: string };
  if (format !== undefined && format > storeFormat) {
    throw new Failure("store", `${path} was written by a newer version (format ${format}).`, "Upgrade to open it.");
  }
  return damage ?? null;
}

function moveToQuarantine({ folder }: Custody, path: string): string {
  const quarantine = join(folder, "quarantine");
  makePrivateFolder(quarantine);
  const older = listFolder(quarantine).sort();
  for (const name of older.slice(0, 1 - quarantinedMax)) rmSync(join(quarantine, name), { recursive: true });
  const target = join(quarantine, new Date().toISOString().replaceAll(":", "-"));
  renameSync(path, target);
  return target;
}

/** Builds the new store beside its place, so that a crash leaves either none or a whole one. */
async function rebuild(custody: Custody, path: string): Promise<boolean> {
  const draft = emptyFolder(`${path}.new`);
  // Creating a store on a full disk is SIGBUS; this turns it into an error.
  writeFileSync(join(draft, "room"), Buffer.alloc(1 << 18));
  rmSync(join(draft, "room"));
  const store = new LmdbStore(draft, "create");
  const backupPath = `${path}.backup`;
  const usable = existsSync(backupPath) && findDamage(custody, backupPath) === null;
  if (usable) {
    const backup = new LmdbStore(backupPath, "read");
    const rows = [...backup.load().rows].filter(([, row]) => custody.outlasts(row));
    store.commit(new Map(rows), backup.journal(Infinity).reverse());
    await backup.close();
  }
  await store.close();
  renameSync(draft, path);
  return usable;
}

function emptyFolder(path: string): string {
  rmSync(path, { recursive: true, force: true });
  makePrivateFolder(path);
  return path;
}
