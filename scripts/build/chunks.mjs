// Finding and opening a file costs Node more than reading a small chunk does, and a board command needs about twenty.
// So those chunks go into packed.js, each still run only on demand, and the others stay files of their own.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { transform } from "esbuild";

/** The modules that `list`, `add` and `done` load. A chunk that any of them needs is packed. */
const quickModules = /^ui\/cli\/(main|views\/board)\.ts$|^actors\/operations\/board\//;

function packedChunks({ outputs }) {
  const packed = new Set(Object.keys(outputs).filter((path) => quickModules.test(outputs[path].entryPoint ?? "")));
  for (const path of packed) {
    for (const { kind, external, path: imported } of outputs[path].imports) {
      if (kind === "import-statement" && !external) packed.add(imported);
    }
  }
  return new Set([...packed].map((path) => basename(path)));
}

/** Returns the text of each output file by its name. */
export async function linkChunks({ outputFiles, metafile }, options) {
  const packed = packedChunks(metafile);
  const files = {};
  let inline = "";
  for (const { path, text } of outputFiles) {
    const name = basename(path);
    const source = text.replace(/^#!.*/, "");
    const { code } = await transform(source, { ...options, format: "cjs", supported: { "dynamic-import": false } });
    const chunk = `function (module, require, __dirname) {"use strict";\n${code}}`;
    if (packed.has(name)) inline += `"./${name}": ${chunk},\n`;
    else files[name] = `module.exports = ${chunk};\n`;
  }
  const start = await transform(readFileSync(new URL("start.cjs", import.meta.url), "utf8"), options);
  return { ...files, "packed.js": `({\n${inline}});\n`, "clt.js": start.code };
}
