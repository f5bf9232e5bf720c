#!/usr/bin/env node
/* global CLT_BUILD, CLT_VERSION, LAYOUT */
// This becomes dist/clt.js and dist/daemon.js. Compiling is half of what a command costs, so the first start leaves V8's
// bytecode beside the bundle, where it is exactly as trusted as the source. A read-only install works without it.
const fs = require("node:fs");
const { Script } = require("node:vm");

/** Where each script begins in the bundle, and where the last ends. The first holds `quick` chunks, and the others one. */
const { entry, quick, bytes, lines } = JSON.parse(LAYOUT);
const filename = `${__dirname}/bundle-${CLT_BUILD}.js`;
const cachePath = `${__dirname}/${CLT_BUILD}-${process.arch}-${process.versions.v8}.cache`;

/** It stays open, so an upgrade cannot take a chunk away from a process that is running. */
const bundle = fs.openSync(filename);

function part(fd, offsets, number) {
  const data = Buffer.allocUnsafe(offsets[number + 1] - offsets[number]);
  return data.subarray(0, fs.readSync(fd, data, 0, data.length, offsets[number]));
}

const compile = (number, cachedData) =>
  new Script(part(bundle, bytes, number).toString(), { filename, lineOffset: lines[number], cachedData });

/** The cache begins with where each script's bytecode lies in it. */
function writeCache() {
  fs.accessSync(__dirname, fs.constants.W_OK);
  // V8 would otherwise compile, and so cache, each function only when it is first called.
  const { setFlagsFromString } = require("node:v8");
  setFlagsFromString("--no-lazy");
  const scripts = bytes.slice(1).map((_, number) => compile(number));
  setFlagsFromString("--lazy");
  const parts = scripts.map((script) => script.createCachedData());
  const offsets = new Uint32Array(bytes.length).fill(bytes.length * 4);
  parts.forEach(({ length }, number) => (offsets[number + 1] = offsets[number] + length));
  const copy = `${cachePath}.${process.pid}`;
  try {
    fs.writeFileSync(copy, Buffer.concat([Buffer.from(offsets.buffer), ...parts]), { flush: true });
    fs.renameSync(copy, cachePath);
  } finally {
    fs.rmSync(copy, { force: true });
  }
}

function openCache() {
  try {
    // A run may be in a box that is thrown away after it.
    if (!fs.existsSync(cachePath) && !process.env.CLT_RUN) writeCache();
    const [fd, offsets] = [fs.openSync(cachePath), new Uint32Array(bytes.length)];
    fs.readSync(fd, offsets, 0, offsets.byteLength, 0);
    const isWhole =
      offsets[0] === offsets.byteLength && fs.readSync(fd, Buffer.alloc(2), 0, 2, offsets.at(-1) - 1) === 1;
    return isWhole ? (number) => part(fd, offsets, number) : null;
  } catch {
    return null;
  }
}

const cached = openCache();
const run = (script) => compile(script, cached?.(script)).runInThisContext();
const quickChunks = run(0);
const loaded = [];

function load(name) {
  if (!name.startsWith("#")) return require(name);
  const number = Number(name.slice(1));
  if (!loaded[number]) {
    loaded[number] = { exports: {} };
    const chunk = quickChunks[number] ?? run(number - quick + 1);
    chunk(loaded[number], load, __dirname, filename, CLT_VERSION, CLT_BUILD);
  }
  return loaded[number].exports;
}

module.exports = load(`#${entry}`);
if (require.main === module) module.exports.main?.();
