#!/usr/bin/env node
/* global CLT_BUILD */
// This becomes dist/clt.js. Compiling is half of what a board command costs, so the first start leaves V8's bytecode
// beside the bundle, where it is exactly as trusted as the source. A read-only install works without it.
const fs = require("node:fs");
const { Script } = require("node:vm");

const filename = `${__dirname}/packed.js`;
const cachePath = `${__dirname}/${CLT_BUILD}-${process.arch}-${process.versions.v8}.cache`;
const source = fs.readFileSync(filename, "utf8");

function compileAndCache() {
  fs.accessSync(__dirname, fs.constants.W_OK);
  // V8 would otherwise compile, and so cache, each function only when it is first called.
  const { setFlagsFromString } = require("node:v8");
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename });
  setFlagsFromString("--lazy");
  const copy = `${cachePath}.${process.pid}`;
  try {
    fs.writeFileSync(copy, script.createCachedData(), { flush: true });
    fs.renameSync(copy, cachePath);
  } finally {
    fs.rmSync(copy, { force: true });
  }
  return script;
}

function compile() {
  try {
    if (!fs.existsSync(cachePath)) return compileAndCache();
    return new Script(source, { filename, cachedData: fs.readFileSync(cachePath) });
  } catch {
    return new Script(source, { filename });
  }
}

const packed = compile().runInThisContext();
const loaded = new Map();

function load(name) {
  if (!name.startsWith("./")) return require(name);
  if (!loaded.has(name)) {
    const chunk = { exports: {} };
    loaded.set(name, chunk);
    (packed[name] ?? require(name))(chunk, load, __dirname);
  }
  return loaded.get(name).exports;
}

load("./clt.js");
