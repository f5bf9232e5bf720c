/** Reads a growing file line by line, in pages, so that its size never matters. */
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { unlessMissing } from "./errors.ts";

const pageBytes = 256 << 10;
const lineBytesMax = 16 << 20;

export interface Source {
  size(): number | Promise<number>;
  read(offset: number, length: number): Buffer | Promise<Buffer>;
}

/** A file that is not there yet reads as empty. */
export function fileSource(path: string) {
  function opened<T>(use: (fd: number) => T): T | null {
    const fd = unlessMissing(() => openSync(path, "r"));
    try {
      return fd === null ? null : use(fd);
    } finally {
      if (fd !== null) closeSync(fd);
    }
  }
  const read = (fd: number, offset: number, length: number) => {
    const page = Buffer.allocUnsafe(Math.max(Math.min(length, fstatSync(fd).size - offset), 0));
    return page.subarray(0, readSync(fd, page, 0, page.length, offset));
  };
  return {
    size: () => opened((fd) => fstatSync(fd).size) ?? 0,
    read: (offset: number, length: number) => opened((fd) => read(fd, offset, length)) ?? Buffer.alloc(0),
  } satisfies Source;
}

export class LineReader {
  #partial: Buffer[] = [];
  #partialBytes = 0;

  constructor(
    private readonly source: Source,
    private offset = 0,
  ) {}

  /** The whole lines written since the last call, a page at a time; with `toEnd`, an unfinished last line too. */
  async *pages(toEnd = false): AsyncGenerator<string[]> {
    for (const size = await this.source.size(); this.offset < size;) {
      const page = await this.source.read(this.offset, pageBytes);
      if (page.length === 0) break;
      this.offset += page.length;
      const end = page.lastIndexOf(10);
      if (end >= 0) yield this.#take(page.subarray(0, end));
      this.#partial.push(page.subarray(end + 1));
      this.#partialBytes += page.length - end - 1;
      // A line without end is handed on in pieces.
      if (this.#partialBytes > lineBytesMax) yield this.#take(Buffer.alloc(0));
    }
    if (toEnd && this.#partialBytes > 0) yield this.#take(Buffer.alloc(0));
  }

  #take(rest: Buffer): string[] {
    const text = Buffer.concat([...this.#partial, rest]).toString();
    this.#partial = [];
    this.#partialBytes = 0;
    return text.split("\n");
  }
}

/** At most the last `bytes`, starting at the start of a line if there is one. */
export async function tailOf(source: Source, bytes: number): Promise<string> {
  const from = Math.max((await source.size()) - bytes, 0);
  const text = (await source.read(from, bytes)).toString();
  return from === 0 ? text : text.slice(text.trimEnd().indexOf("\n") + 1);
}
