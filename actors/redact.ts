/** The one point through which text passes before it is stored, shown or sent on. */
import { createHash, randomUUID } from "node:crypto";
import { escape } from "node:querystring";
import { stripVTControlCharacters } from "node:util";
import { secretLengthMin, secretNames } from "./accounts/secret-names.ts";
import { mask } from "./redaction/mask.ts";
import { ruleMasker } from "./redaction/rules.ts";

export type Env = Record<string, string | undefined>;

export type Redact = (text: string) => string;

/** Enough to find a secret again in a text, when the environment that held it is gone, but not to tell what it is. */
export interface Trace {
  length: number;
  /** Of its character codes. It picks the few places at which the digest is worth taking. */
  sum: number;
  salt: string;
  digest: string;
}

/** A line of a secret that has several is masked by itself, since output is also read line by line. */
const lineLengthMin = 24;

/** How a value is printed as it is, inside JSON, and inside a URL. */
const spellingsOf = (value: string): string[] => [
  value,
  JSON.stringify(value).slice(1, -1),
  escape(value),
  ...value.split(/\s*\n\s*/).filter((line) => line.length >= lineLengthMin && !line.startsWith("-----")),
];

/** Masking one that is part of another first would leave the rest of that one showing. */
const longestFirst = (secrets: string[]): string[] => [...new Set(secrets)].sort((a, b) => b.length - a.length);

function secretsIn(envs: Env | Env[]): string[] {
  const values = [envs]
    .flat()
    .flatMap((env) => secretNames(env).map((name) => env[name]?.trim() ?? ""))
    .filter(({ length }) => length >= secretLengthMin);
  return longestFirst(values.flatMap(spellingsOf));
}

const digestOf = (salt: string, text: string): string =>
  createHash("sha256").update(salt).update(text).digest("base64url");

/** Squares, because plain sums of ordinary text lie too close together. */
const weightAt = (text: string, at: number): number => (text.charCodeAt(at) || 0) ** 2;

export const tracesOf = (env: Env): Trace[] =>
  secretsIn(env).map((secret) => {
    const salt = randomUUID();
    let sum = 0;
    for (let at = 0; at < secret.length; at++) sum += weightAt(secret, at);
    return { length: secret.length, sum, salt, digest: digestOf(salt, secret) };
  });

function findTraced(text: string, { length, sum, salt, digest }: Trace): string | null {
  for (let end = 0, window = 0; end < text.length; end++) {
    window += weightAt(text, end) - (end >= length ? weightAt(text, end - length) : 0);
    if (window === sum && digestOf(salt, text.slice(end + 1 - length, end + 1)) === digest)
      return text.slice(end + 1 - length, end + 1);
  }
  return null;
}

/** Masks what looks like a credential, and every secret that is in `env` or traced. */
export function redactor(env: Env | Env[], traces: readonly Trace[] = []): Redact {
  let secrets = secretsIn(env);
  let unknown = traces.filter(({ salt, digest }) => !secrets.some((secret) => digestOf(salt, secret) === digest));
  const maskKnown = (text: string) => {
    unknown = unknown.filter((trace) => {
      const secret = findTraced(text, trace);
      if (secret !== null) secrets = longestFirst([...secrets, secret]);
      return secret === null;
    });
    return secrets.reduce((rest, secret) => rest.replaceAll(secret, mask), text);
  };
  const maskRules = ruleMasker();
  return (text) => {
    // Colour can split a secret that a terminal shows whole, and a link's escape can hold one that it does not show.
    const plain = text.includes("\x1b") ? stripVTControlCharacters(text) : text;
    const masked = maskRules(maskKnown(plain));
    return masked === plain && plain !== text ? ruleMasker()(maskKnown(text)) : masked;
  };
}
