/** Every daemon runs from a pin of its build, and so does the `clt` that it gives to a run. */
import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { Failure, isTrouble } from "../../runtime/errors.ts";
import { listFolder, readText, removePath } from "../../runtime/files.ts";
import { makePin } from "../../runtime/service/pin.ts";
import { stateFolder } from "../state/paths.ts";
import { readInstallation } from "./records.ts";

/** What the daemon loads from outside its bundle. terminal-kit is only for a person's own terminal. */
const packages = ["lmdb", "node-pty"];

/** Whoever made a pin may be about to start a daemon from it. */
const graceMs = 3_600_000;

const buildsFolder = (): string => join(stateFolder(), "builds");

const ownPin = (): string => join(buildsFolder(), `${CLT_VERSION}-${CLT_BUILD}-${process.arch}`);

export const daemonIn = (folder: string): string => join(folder, "daemon.js");

const holdsAnotherBuild = (folder: string): boolean => readText(daemonIn(folder))?.includes(CLT_BUILD) === false;

function check(copy: string): void {
  if (holdsAnotherBuild(copy))
    throw new Failure("version", "clt was upgraded while this command ran.", "Run it again.");
}

export function pinThisBuild(): string {
  if (ownPin().includes("\\")) {
    const hint = "Set CLT_AGENT_STATE_DIR to a folder without one.";
    throw new Failure(
      "service",
      `Node.js loads no package from a path with a backslash, such as ${stateFolder()}.`,
      hint,
    );
  }
  makePin(ownPin(), { folder: __dirname, packages, check });
  return ownPin();
}

/** A command that has waited through an upgrade starts the new build. With no room for a pin, the install will do. */
export function daemonProgram(): string {
  try {
    return daemonIn(holdsAnotherBuild(__dirname) ? __dirname : pinThisBuild());
  } catch (error) {
    if (!isTrouble(error)) throw error;
    return daemonIn(__dirname);
  }
}

/** Only for the daemon, and only while no run has a process, which might still call an older build. */
export function dropUnusedBuilds(): void {
  const used = [ownPin(), readInstallation()?.pin ?? ""].map((pin) => basename(pin));
  for (const name of listFolder(buildsFolder())) {
    const pin = join(buildsFolder(), name);
    const askedAt = statSync(pin, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (!used.includes(name) && askedAt < Date.now() - graceMs) removePath(pin);
  }
}
