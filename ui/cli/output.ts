/** The one place where the CLI writes, and so the one place where what it writes is made safe for a terminal. */
import { fstatSync, statSync, writeSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { errnoOf } from "../../actors/operations/terms.ts";
import type { Screen, Text } from "./view.ts";

const stdout = 1;
const stderr = 2;
const fullPipeWaitMs = 2;

/** Control characters but tab and line feed, and the two marks that reverse the text after them. */
const unsafe = /[^\t\n\x20-\x7e\xa0-\u202c\u202f-\uffff]/g;

/** Drops whole escape sequences, such as a test runner's colours, and shows any other control character as a symbol. */
export function neutralise(text: string): string {
  if (text.search(unsafe) < 0) return text;
  return stripVTControlCharacters(text)
    .replaceAll("\r\n", "\n")
    .replace(unsafe, (mark) => (mark < " " ? String.fromCharCode(0x2400 + mark.charCodeAt(0)) : "\ufffd"));
}

/** Asking Node for `process.stdout` loads its stream modules, a tenth of a board command's time. */
export function isTerminal(fd: 0 | 1 | 2): boolean {
  const stats = fstatSync(fd);
  if (!stats.isCharacterDevice() || stats.rdev === statSync("/dev/null").rdev) return false;
  return process[(["stdin", "stdout", "stderr"] as const)[fd]].isTTY === true;
}

const hasColour = (fd: 1 | 2): boolean => !process.env.NO_COLOR && process.env.TERM !== "dumb" && isTerminal(fd);

function render(text: Text, colour: boolean, outer = ""): string {
  if (!text) return "";
  if (typeof text === "string") return neutralise(text);
  if (!("sgr" in text)) return text.reduce<string>((all, part) => all + render(part, colour, outer), "");
  if (!colour) return render(text.text, colour);
  const on = `\x1b[${text.sgr}m`;
  return `${on}${render(text.text, colour, outer + on)}\x1b[0m${outer}`;
}

/** Returns only when every byte is written, so that nothing is cut off when the process exits. */
function write(fd: 1 | 2, data: string | Uint8Array): void {
  const bytes = typeof data === "string" ? Buffer.from(data) : data;
  for (let written = 0; written < bytes.length;) {
    try {
      written += writeSync(fd, bytes, written);
    } catch (error) {
      if (errnoOf(error) === "EPIPE") return readerLeft();
      if (errnoOf(error) !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, fullPipeWaitMs);
    }
  }
}

let readerLeft = (): void => {};

/** By default a command whose reader has gone, as in `clt list | head -1`, finishes its work in silence. */
export function whenReaderLeaves(handle: () => void): void {
  readerLeft = handle;
}

let statusLine = "";

/** With wrapping off, the terminal itself cuts the line to its width. */
const drawn = (status: string): string => status && `\x1b[?7l${status}\x1b[?7h`;

function writeAboveStatus(text: string, status = statusLine): void {
  write(stdout, (statusLine && "\r\x1b[K") + text + drawn(status));
  statusLine = status;
}

export function printLines(lines: readonly Text[]): void {
  const colour = hasColour(stdout);
  let text = "";
  for (const line of lines) if (line || line === "") text += `${render(line, colour)}\n`;
  writeAboveStatus(text);
}

export function printError(lines: readonly Text[]): void {
  write(stderr, lines.map((line) => (line ? `${render(line, hasColour(stderr))}\n` : "")).join(""));
}

/** JSON escapes the common control characters by itself. Escaping the rest keeps every value exact. */
export function printJson(value: unknown): void {
  const escape = (mark: string): string => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;
  write(stdout, `${JSON.stringify(value ?? null).replace(unsafe, escape)}\n`);
}

let decoder: InstanceType<typeof TextDecoder> | undefined;

export const screen: Screen = {
  get terminal() {
    return isTerminal(stdout);
  },
  line: (text) => printLines([text]),
  status(text) {
    if (!text && !statusLine) return;
    if (process.env.TERM === "dumb" || !isTerminal(stdout)) return;
    writeAboveStatus("", render(text, hasColour(stdout)).replace(/[\n\t]/g, " "));
  },
  raw(data) {
    if (!isTerminal(stdout)) return write(stdout, data);
    decoder ??= new TextDecoder();
    writeAboveStatus(neutralise(typeof data === "string" ? data : decoder.decode(data, { stream: true })), "");
  },
};
