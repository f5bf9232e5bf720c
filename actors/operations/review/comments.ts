/** A reviewer's comments on single lines, worded for the agent, which cannot see the diff that they were made on. */
import { Failure } from "../../../runtime/errors.ts";
import { diffRows, linesByPlace, type LineRow } from "./patch.ts";

const quotedCharactersMax = 300;
const form = "Write it as FILE:LINE: TEXT, with -LINE for a line that was removed. `clt diff` shows the lines.";

function worded(comment: string, lines: ReadonlyMap<string, LineRow>): string {
  // Both a path and the text may hold something that looks like a line number.
  const readings = [...comment.matchAll(/:-?(\d+)(?=:)/g)].map(({ 0: mark, 1: line, index }) => ({
    file: comment.slice(0, index),
    line,
    row: lines.get(comment.slice(0, index) + mark),
    text: comment.slice(index + mark.length + 1).trim(),
  }));
  const reading = readings.find(({ row }) => row) ?? readings[0];
  if (!reading?.text) throw new Failure("usage", `The comment '${comment}' lacks a file, a line or a text.`, form);
  const { file, line, row, text } = reading;
  if (!row) throw new Failure("not-found", `The diff does not show line ${line} of ${file}.`, form);
  const quoted = row.text.length > quotedCharactersMax ? `${row.text.slice(0, quotedCharactersMax)}…` : row.text;
  const where = row.kind === "removed" ? `${file}, on the removed line ${line}` : `${file}, line ${line}`;
  return `In ${where}, at “${quoted}”:\n${text}`;
}

export function wordComments(comments: readonly string[], patch: string): string[] {
  const lines = linesByPlace(diffRows(patch));
  return comments.map((comment) => worded(comment, lines));
}
