/**
 * Which browsers are logged in. A short-lived code is exchanged for a lasting token, and each is a file that is named
 * by its digest, so reading the state folder gives neither away. A file's modification time is when it was last used.
 */
import { createHash, randomBytes } from "node:crypto";
import { existsSync, statSync, utimesSync, watch } from "node:fs";
import { join } from "node:path";
import { unlessMissing } from "../../runtime/errors.ts";
import { listFolder, makePrivateFolder, removePath, writeJson } from "../../runtime/files.ts";
import { readRecord } from "../service/records.ts";
import { consoleFolder } from "./records.ts";

export const codeMinutes = 10;
const unusedMsMax = 30 * 86_400_000;
const loginsMax = 100;
const sweepMs = 2_000;
const idLength = 8;

interface Stored {
  /** The origin at which it logged in, and the only one at which its token counts. */
  site: string;
  browser: string;
  since: number;
}

export interface Login extends Stored {
  id: string;
  usedAt: number;
}

const codesFolder = (): string => join(consoleFolder(), "codes");
const loginsFolder = (): string => join(consoleFolder(), "logins");

const newSecret = (): string => randomBytes(24).toString("base64url");
const digestOf = (secret: string): string => createHash("sha256").update(secret).digest("hex");
const digestsIn = (folder: string): string[] => listFolder(folder).filter((name) => /^[\da-f]{64}$/.test(name));
const usedAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtime.getTime() ?? 0;
const isFresh = (code: string): boolean => Date.now() - usedAt(code) < codeMinutes * 60_000;

function readLogin(digest: string): Login | null {
  const path = join(loginsFolder(), digest);
  const stored = readRecord<Stored>(path, "site");
  const login = stored && { id: digest.slice(0, idLength), ...stored, usedAt: usedAt(path) };
  return login && Date.now() - login.usedAt < unusedMsMax ? login : null;
}

export const listLogins = (): Login[] =>
  digestsIn(loginsFolder())
    .flatMap((digest) => readLogin(digest) ?? [])
    .sort((a, b) => a.since - b.since);

function tidy(): void {
  for (const name of digestsIn(codesFolder()))
    if (!isFresh(join(codesFolder(), name))) removePath(join(codesFolder(), name));
  for (const digest of digestsIn(loginsFolder())) if (!readLogin(digest)) removePath(join(loginsFolder(), digest));
}

/** It works more than once, since a phone's scanner may open it before the browser does. */
export function newCode(): string {
  tidy();
  const code = newSecret();
  writeJson(join(codesFolder(), digestOf(code)), {}, { fsync: false });
  return code;
}

export const loginLink = (address: string, code: string): string => `${address}#login=${code}`;

export type Exchange = { kind: "token"; token: string } | { kind: "expired" } | { kind: "full" };

export function exchange(code: string, site: string, browser: string): Exchange {
  if (!isFresh(join(codesFolder(), digestOf(code)))) return { kind: "expired" };
  if (listLogins().length >= loginsMax) return { kind: "full" };
  const token = newSecret();
  writeJson(join(loginsFolder(), digestOf(token)), { site, browser, since: Date.now() } satisfies Stored);
  return { kind: "token", token };
}

/** Every code goes too, or a browser that still had one could log in again. */
export function revokeLogins(isMeant: (id: string) => boolean): void {
  removePath(codesFolder());
  for (const digest of digestsIn(loginsFolder())) {
    if (isMeant(digest.slice(0, idLength))) removePath(join(loginsFolder(), digest));
  }
}

/** One login, for as long as it stands. */
export interface Pass {
  stands(): boolean;
  /** Calls `revoked` when it no longer does. Returns the function that stops waiting for that. */
  whenRevoked(revoked: () => void): () => void;
}

export class Logins {
  readonly #waiting = new Map<() => void, string>();
  readonly #ending = new AbortController();

  constructor() {
    const { signal } = this.#ending;
    const look = () => {
      for (const [revoked, path] of this.#waiting) if (!existsSync(path) && this.#waiting.delete(revoked)) revoked();
    };
    makePrivateFolder(loginsFolder());
    const sweep = setInterval(look, sweepMs).unref();
    signal.addEventListener("abort", () => clearInterval(sweep));
    try {
      watch(loginsFolder(), { signal, persistent: false }, look).on("error", () => {});
    } catch {
      // With no watch left on this machine, the sweep finds it.
    }
  }

  /** Null unless this token is of a login at this origin. */
  admit(token: string, site: string): Pass | null {
    const digest = digestOf(token);
    if (readLogin(digest)?.site !== site) return null;
    const path = join(loginsFolder(), digest);
    // Unlike a write, this cannot bring back one that has just been revoked.
    const use = () => unlessMissing(() => (utimesSync(path, new Date(), new Date()), true)) !== null;
    use();
    return {
      stands: () => existsSync(path),
      whenRevoked: (revoked) => {
        this.#waiting.set(revoked, path);
        return () => void (this.#waiting.delete(revoked) && use());
      },
    };
  }

  close(): void {
    this.#ending.abort();
  }
}
