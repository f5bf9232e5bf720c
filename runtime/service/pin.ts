/** A private copy of a program and of the packages that it loads, which no upgrade or uninstall can take away. */
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { errnoOf } from "../errors.ts";
import { makePrivateFolder, readText, removePath } from "../files.ts";

/** Each file's size, by its path. Written last, and checked at each use, since a power cut can leave files empty. */
const listName = "files.json";

/** Most of a native package is its C++ source, node-addon-api among it, and its binaries for other systems. */
const loadable = /(?<!\.test)\.([cm]?js|json|node)$|^(licen[cs]e|spawn-helper)/i;
const neverLoaded = /^(node_modules|tests?|benchmarks?|\..*)$/;

interface Manifest {
  dependencies?: object;
  optionalDependencies?: object;
}

function packageFolder(name: string, from: string): string | null {
  const folder = join(from, "node_modules", name);
  if (fs.existsSync(join(folder, "package.json"))) return fs.realpathSync(folder);
  return dirname(from) === from ? null : packageFolder(name, dirname(from));
}

function filesUnder(folder: string, prefix = ""): string[] {
  return fs.readdirSync(join(folder, prefix), { withFileTypes: true }).flatMap((entry) => {
    const path = join(prefix, entry.name);
    if (!entry.isDirectory()) return path;
    const isForeign = basename(prefix) === "prebuilds" && entry.name !== `${process.platform}-${process.arch}`;
    return isForeign || neverLoaded.test(entry.name) ? [] : filesUnder(folder, path);
  });
}

/**
 * Each file of these packages and of all that they need, as [place in the copy, source]. They are nested, so any
 * installer's layout and any clash of versions comes out right. One that is not installed was optional.
 */
function packageFiles(names: readonly string[], from: string, above: readonly string[] = []): [string, string][] {
  return names.flatMap((name) => {
    const folder = packageFolder(name, from);
    if (folder === null || above.includes(folder)) return [];
    const manifest = JSON.parse(fs.readFileSync(join(folder, "package.json"), "utf8")) as Manifest;
    const needs = Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }).filter(
      (need) => need !== "node-addon-api",
    );
    const own = filesUnder(folder)
      .filter((path) => loadable.test(basename(path)))
      .map((path) => [path, join(folder, path)] as const);
    return [...own, ...packageFiles(needs, folder, [...above, folder])].map(([path, source]): [string, string] => [
      join("node_modules", name, path),
      source,
    ]);
  });
}

const copy = (source: string, target: string) => fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);

/** An installer replaces a package's files and never rewrites them, so a second name is as good as a copy. */
function linkOrCopy(source: string, target: string): void {
  try {
    fs.linkSync(fs.realpathSync.native(source), target);
  } catch {
    copy(source, target);
  }
}

/** V8's bytecode. A copy could be torn by a power cut, and a pin that lacks it makes its own. */
function shareCache(source: string, target: string): void {
  try {
    fs.linkSync(source, target);
  } catch (error) {
    if (!errnoOf(error)) throw error;
  }
}

/** Older Rollup builds, lmdb among them, make a URL of their own path without escaping it, and then miss their files. */
function copyMended(source: string, target: string): void {
  const mended = fs
    .readFileSync(source, "utf8")
    .replaceAll("new (require('u' + 'rl').URL)('file:' + __filename)", "require('url').pathToFileURL(__filename)");
  fs.writeFileSync(target, mended);
}

function listIn(pin: string): Record<string, number> | null {
  try {
    return JSON.parse(readText(join(pin, listName)) ?? "") as Record<string, number>;
  } catch {
    return null;
  }
}

export function isWhole(pin: string): boolean {
  const list = listIn(pin);
  const sizeOf = (path: string) => fs.statSync(join(pin, path), { throwIfNoEntry: false })?.size;
  return list !== null && Object.entries(list).every(([path, size]) => sizeOf(path) === size);
}

export interface Program {
  folder: string;
  packages: readonly string[];
  /** Throws if the copy is not of the program that was meant. */
  check(copy: string): void;
}

/** Safe to repeat, also from several processes at once. A pin's modification time is when it was last asked for. */
export function makePin(pin: string, program: Program): void {
  if (isWhole(pin)) return fs.utimesSync(pin, new Date(), new Date());
  const draft = `${pin}.${process.pid}`;
  const sizes: Record<string, number> = {};
  const folders = new Set<string>();
  const place = (path: string, source: string, how: typeof copy) => {
    if (!folders.has(dirname(path))) makePrivateFolder(dirname(join(draft, path)));
    folders.add(dirname(path));
    how(source, join(draft, path));
    sizes[path] = fs.statSync(join(draft, path)).size;
  };
  try {
    removePath(draft);
    const own = filesUnder(program.folder);
    for (const path of own.filter((one) => !/\.cache(\.\d+)?$/.test(one) && one !== listName))
      place(path, join(program.folder, path), copy);
    for (const path of own.filter((one) => one.endsWith(".cache")))
      shareCache(join(program.folder, path), join(draft, path));
    for (const [path, source] of packageFiles(program.packages, program.folder))
      place(path, source, path.endsWith(".cjs") && /[%#?]/.test(pin) ? copyMended : linkOrCopy);
    program.check(draft);
    fs.writeFileSync(join(draft, listName), JSON.stringify(sizes));
    if (fs.existsSync(pin) && !isWhole(pin)) removePath(pin);
    fs.renameSync(draft, pin);
  } catch (error) {
    if (!errnoOf(error) || !isWhole(pin)) throw error;
  } finally {
    removePath(draft);
  }
}

/** For a pin that must start after a power cut, with nobody there to make it again. */
export function flushPin(pin: string): void {
  for (const path of [...Object.keys(listIn(pin) ?? {}), listName, ".", ".."]) {
    const fd = fs.openSync(join(pin, path), "r");
    try {
      fs.fsyncSync(fd);
    } finally {
      fs.closeSync(fd);
    }
  }
}
