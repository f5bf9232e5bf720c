/** Which variables hold a secret. Whatever masks, withholds or reports one asks here. */
import { isTrouble } from "../../runtime/errors.ts";
import { readProviders } from "../config/catalog.ts";
import { homeOf, listProfiles } from "../config/profiles.ts";
import { loadTables } from "../config/settings.ts";
import { codexHome, keysOf, readCodexConfig } from "../guardian/agents/codex-config.ts";
import type { Env } from "../redact.ts";

/** Anything shorter is a switch, or a stand-in such as `none`, and masking it would garble ordinary text. */
export const secretLengthMin = 8;

/** SSH_AUTH_SOCK and GIT_AUTHOR_NAME do not. */
const looksSecret = (name: string, value: string): boolean =>
  /KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL|AUTH/i.test(name) &&
  value.length >= secretLengthMin &&
  !name.includes("AUTHOR") &&
  !/_(SOCK|PATH|FILE|DIR)$/.test(name);

/** One damaged file must not leave the keys that the others name unmasked. Its own readers report it. */
function unlessDamaged<T>(read: () => readonly T[]): readonly T[] {
  try {
    return read();
  } catch (error) {
    if (isTrouble(error)) return [];
    throw error;
  }
}

/** The `key` of each provider, profile and template. */
export const namedKeys = (): string[] =>
  [readProviders, listProfiles, () => Object.values(loadTables().agents)]
    .flatMap((read) => unlessDamaged<{ key?: string | null }>(read))
    .flatMap(({ key }) => key ?? []);

function codexKeys(env: Env): string[] {
  const profiles = unlessDamaged(listProfiles).flatMap(({ agent, name }) => (agent === "codex" ? name : []));
  return [null, ...profiles]
    .flatMap((profile) => Object.values(readCodexConfig(homeOf({ home: codexHome }, profile, env)).model_providers))
    .flatMap(keysOf);
}

/** Those that are set, and that some configuration names as a key or whose own name says so. */
export function secretNames(env: Env): string[] {
  const named = new Set([...namedKeys(), ...codexKeys(env)]);
  return Object.entries(env).flatMap(([name, value]) =>
    value && (named.has(name) || looksSecret(name, value)) ? name : [],
  );
}
