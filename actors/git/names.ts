/**
 * A file's name is any bytes. In what Git lists with `-z`, each byte that is not UTF-8 becomes a lone surrogate, which
 * no valid text holds, so that the name goes back to Git's standard input as it came.
 */
import { isUtf8 } from "node:buffer";

const strayBase = 0xdc00;
const stray = /([\udc80-\udcff])/u;

/** Neither an argument nor a call of `node:fs` can name such a file. */
export const hasStrayBytes = (text: string): boolean => stray.test(text);

export function textOf(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes
    .toString("latin1")
    .replace(/[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g, (match) => {
      const sequence = Buffer.from(match, "latin1");
      return isUtf8(sequence) ? sequence.toString() : String.fromCharCode(...[...sequence].map((b) => strayBase + b));
    });
}

export const bytesOf = (text: string): Buffer =>
  Buffer.concat(
    text.split(stray).map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - strayBase) : Buffer.from(part))),
  );
