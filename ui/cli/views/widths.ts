import truncate from "cli-truncate";
import stringWidth from "string-width";
import { neutralise } from "../output.ts";

const flat = (text: string): string => neutralise(text).replace(/\s+/g, " ");

export const widthOf = (text: string): number => stringWidth(flat(text));

/** Exactly `width` columns. */
export function fit(text: string, width: number): string {
  const cut = truncate(flat(text.slice(0, width * 8)), width);
  return cut + " ".repeat(Math.max(width - stringWidth(cut), 0));
}
