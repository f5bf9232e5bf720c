/** The one point through which a run's output passes before it is stored, shown or sent on. */

export type Env = Record<string, string | undefined>;

const mask = "[redacted]";
const secretName = /KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL|AUTH/i;
const secretLengthMin = 8;

const shapes = [
  /-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[^-]|-(?!----END)){0,16384}(?:-----END [A-Z ]*PRIVATE KEY-----)?/,
  /\b(?:sk|rk)[-_][\w-]{20,}/,
  /\b(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|xox[abprs]-)[\w-]{20,}/,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  /\bAIza[\w-]{35}/,
  /\beyJ[\w-]{8,4096}\.eyJ[\w-]{8,}\.[\w-]{8,}/,
  /(?<=\bBearer )[\w.~+/=-]{16,}/,
  /(?<=:\/\/[^\s:/@]{1,100}:)[^\s/@]{3,200}(?=@)/,
];
const anyShape = new RegExp(shapes.map(({ source }) => source).join("|"), "g");

/** Masks what looks like a credential, and the value of any variable in `env` whose name says that it is one. */
export function redactor(env: Env): (text: string) => string {
  const secrets = Object.entries(env)
    .flatMap(([name, value = ""]) => (secretName.test(name) && isSecret(name, value) ? value : []))
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1)])
    .sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, mask), text).replace(anyShape, mask);
}

/** SSH_AUTH_SOCK and GIT_AUTHOR_NAME are not. */
const isSecret = (name: string, value: string): boolean =>
  value.length >= secretLengthMin && !name.includes("AUTHOR") && !/_(SOCK|PATH|FILE|DIR)$/.test(name);
