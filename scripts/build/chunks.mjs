// Finding and opening a file costs Node more than reading a small chunk does, and a command needs twenty or more. So
// all chunks go into one file, from which start.cjs reads each when it is first needed.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { transform } from "esbuild";

const parameters = "module, require, __dirname, __filename, CLT_VERSION, CLT_BUILD";

/** The modules that `list`, `add` and `done` load. */
const quickModules = /^ui\/cli\/(main|views\/board)\.ts$|^actors\/operations\/board\/(list|add|move)\.ts$/;

/** The chunks that they need. Those share one script, which saves a millisecond. */
function quickChunks({ outputs }) {
  const quick = new Set(Object.keys(outputs).filter((path) => quickModules.test(outputs[path].entryPoint ?? "")));
  for (const path of quick) {
    for (const { kind, external, path: imported } of outputs[path].imports) {
      if (kind === "import-statement" && !external) quick.add(imported);
    }
  }
  return new Set([...quick].map((path) => basename(path)));
}

/** esbuild's own conversion defines each export twice over, in a loop, whenever the chunk loads. */
function asGetters(exports) {
  const getters = exports.split(",").map((entry) => {
    const [local, name = local] = entry.trim().split(" as ");
    return `get ${name}() { return ${local}; }`;
  });
  return `module.exports = { __esModule: true, ${getters.join(", ")} };\n`;
}

/** Returns the text of each output file by its name: the bundle, and a small program for each of `programs`. */
export async function linkChunks({ outputFiles: unsorted, metafile }, programs, { define, ...options }) {
  const quick = quickChunks(metafile);
  const outputFiles = unsorted.toSorted((a, b) => quick.has(basename(b.path)) - quick.has(basename(a.path)));
  const numbers = new Map(outputFiles.map(({ path }, number) => [basename(path), number]));
  const chunks = await Promise.all(
    outputFiles.map(async ({ text }) => {
      const source = text
        .replace(/^#!.*/, "")
        .replace(/"\.\/([\w-]+\.js)"/g, (whole, name) => (numbers.has(name) ? `"#${numbers.get(name)}"` : whole))
        .replace(/^export \{\n([^}]*)\};\n$(?![^])/m, (_, list) => asGetters(list));
      const { code } = await transform(source, { ...options, format: "cjs", supported: { "dynamic-import": false } });
      return `(function (${parameters}) {"use strict";\n${code}})`;
    }),
  );

  const scripts = [`[${chunks.slice(0, quick.size).join(",\n")}]`, ...chunks.slice(quick.size)].map(
    (text) => `${text};\n`,
  );
  const [bytes, lines] = [[0], [0]];
  for (const script of scripts) {
    bytes.push(bytes.at(-1) + Buffer.byteLength(script));
    lines.push(lines.at(-1) + script.split("\n").length - 1);
  }
  const start = readFileSync(new URL("start.cjs", import.meta.url), "utf8");
  const files = { [`bundle-${JSON.parse(define.CLT_BUILD)}.js`]: scripts.join("") };
  for (const program of programs) {
    const layout = JSON.stringify({ entry: numbers.get(`${program}.js`), quick: quick.size, bytes, lines });
    // Not wrapped, so that its version and build can be found in it.
    const own = { ...options, lineLimit: 0, define: { ...define, LAYOUT: JSON.stringify(layout) } };
    files[`${program}.js`] = (await transform(start, own)).code;
  }
  return files;
}
