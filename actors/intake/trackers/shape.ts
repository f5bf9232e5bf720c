import * as z from "zod/mini";
import { Failure } from "../../../runtime/errors.ts";

/** Reads JSON from outside. `who` begins the sentence that says what is wrong with it. */
export function parsed<Shape extends z.ZodMiniType>(shape: Shape, json: string, who: string, hint: string) {
  let value: unknown;
  try {
    value = JSON.parse(json || "null");
  } catch {
    throw new Failure("unreadable", `${who} is not JSON.`, hint);
  }
  const result = z.safeParse(shape, value);
  if (result.success) return result.data;
  const field = result.error.issues[0]?.path.join(".");
  throw new Failure("unreadable", `${who} ${field ? `has no valid "${field}"` : "is not of the expected form"}.`, hint);
}

/** The body of an answer from outside, which may be of any length. */
export async function textOf(body: AsyncIterable<Uint8Array> | null, bytesMax: number): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    if ((bytes += chunk.length) > bytesMax) throw new Error(`its answer is longer than ${bytesMax >> 20} MiB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
