import ms, { type StringValue } from "ms";
import { Failure } from "../../runtime/errors.ts";

const two = (number: number): string => String(number).padStart(2, "0");

/** A date, a time of today, or both. It is local unless it has a zone. */
function momentOf(text: string): number {
  const now = new Date();
  const today = `${now.getFullYear()}-${two(now.getMonth() + 1)}-${two(now.getDate())}`;
  const match = /^(\d{4}-\d\d-\d\d)?(?:(?:^|[T ])(\d\d?:\d\d)(:\d\d(?:\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?$/.exec(text);
  if (!match?.[0]) return NaN;
  const [, day = today, time = "00:00", seconds = "", zone = ""] = match;
  // Date would take 30 February for a day in March.
  const isReal = new Date(day).getUTCDate() === Number(day.slice(-2));
  return isReal ? Date.parse(`${day}T${time.padStart(5, "0")}${seconds}${zone}`) : NaN;
}

/** NaN unless it is a number with its unit. */
export const lengthMs = (text: string): number => (/^.{1,40}[a-z]$/i.test(text) ? ms(text as StringValue) : NaN);

/** Reads a length of time back from now, or a time, and gives epoch milliseconds. */
export function timeAgo(span: string, flag = "--since"): number {
  const spanMs = lengthMs(span);
  const at = spanMs > 0 ? Math.max(Date.now() - spanMs, 0) : momentOf(span);
  if (!Number.isNaN(at)) return at;
  const hint = 'Give one such as 12h or 3d, or a time such as 09:30, 2026-03-14 or "2026-03-14 09:30".';
  throw new Failure("usage", `${flag} '${span}' is not a length of time, nor a time.`, hint);
}
