/** Reads and edits the two settings files. */
import { readFileSync } from "node:fs";
import { getStaticTOMLValue, ParseError, parseTOML, type AST } from "toml-eslint-parser";
import { errnoOf, Failure, messageOf, unlessMissing } from "../../runtime/errors.ts";
import { nearest } from "../operations/suggest.ts";
import { fieldNamed, fields, keys, type AllSettings } from "./keys.ts";
import { readValue } from "./values.ts";

export type FileKind = "user" | "shared";

type Entry = AST.TOMLKeyValue | AST.TOMLTable;

/** Null if there is no such file. A byte-order mark is kept, so that an edit keeps it too. */
export function readSettingsFile(path: string): string | null {
  try {
    const bytes = unlessMissing(() => readFileSync(path));
    return bytes && new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch (error) {
    if (errnoOf(error))
      throw new Failure("settings", `Cannot read ${path}: ${messageOf(error)}.`, "Make it a readable file.");
    throw new Failure("settings", `${path} is not UTF-8, which TOML requires.`, "Save it as UTF-8.");
  }
}

function entriesOf(path: string, text: string): Entry[] {
  try {
    return parseTOML(text.replace(/^\ufeff/, " ")).body[0].body;
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    const hint = 'Each setting is one `key = value`, with text in straight quotes: verify = ["npm test"].';
    throw new Failure("settings", `${path}:${error.lineNumber}: not valid TOML: ${error.message}.`, hint);
  }
}

const nameOf = (entry: Entry): string => getStaticTOMLValue(entry.key).join(".");

/** Throws at the first line that is wrong. */
export function parseSettings(path: string, text: string, kind: FileKind): Partial<AllSettings> {
  const allowed = fields.filter((field) => kind === "user" || keys[field].scope === "shared");
  const names = allowed.map((field) => keys[field].name);
  const values: Record<string, unknown> = {};
  for (const entry of entriesOf(path, text)) {
    const where = `${path}:${entry.loc.start.line}`;
    const name = nameOf(entry);
    const field = fieldNamed(name);
    const valid = `Valid keys: ${names.join(", ")}.`;
    if (entry.type === "TOMLTable") {
      throw new Failure("settings", `${where}: unknown table [${name}].`, `Settings go under no table. ${valid}`);
    }
    if (!field) {
      const guess = nearest(name, names);
      throw new Failure(
        "settings",
        `${where}: unknown key '${name}'.`,
        guess ? `Did you mean ${guess}? ${valid}` : valid,
      );
    }
    if (!allowed.includes(field)) {
      const command = `clt agent set ${name} VALUE${keys[field].scope === "daemon" ? " --user" : ""}`;
      const hint = `Remove that line and run \`${command}\`, or put it in ~/.config/clt/config.toml.`;
      throw new Failure(
        "settings",
        `${where}: ${name} is each person's own choice, so a repository cannot set it.`,
        hint,
      );
    }
    values[field] = readValue(keys[field], getStaticTOMLValue(entry.value), where);
  }
  return values;
}

/** JSON's strings, numbers and booleans are TOML's too. */
export const settingLine = (name: string, value: unknown): string =>
  `${name} = ${Array.isArray(value) ? `[${value.map((each) => JSON.stringify(each)).join(", ")}]` : JSON.stringify(value)}`;

/** Sets one key, or removes it if `value` is undefined, and leaves every other character as it was. */
export function withSetting(path: string, text: string, name: string, value: unknown): string {
  const entries = entriesOf(path, text);
  const entry = entries.find((each) => each.type === "TOMLKeyValue" && nameOf(each) === name);
  if (entry) {
    const [before, after] = [text.slice(0, entry.range[0]), text.slice(entry.range[1])];
    return value === undefined
      ? before + after.replace(/^[ \t]*(\r?\n)?/, "")
      : before + settingLine(name, value) + after;
  }
  if (value === undefined) return text;
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  // Below a table's heading it would belong to that table.
  const end = entries.find((each) => each.type === "TOMLTable")?.range[0] ?? text.length;
  const gap = end === 0 || text[end - 1] === "\n" ? "" : newline;
  return text.slice(0, end) + gap + settingLine(name, value) + newline + text.slice(end);
}
