// Bundles the source into dist/. Node starts CommonJS faster than ES modules, but esbuild splits only the latter,
// so the split chunks are converted afterwards: a command then reads only the chunks that it needs.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { build, transform } from "esbuild";

const root = resolve(import.meta.dirname, "..");
const outdir = resolve(process.env.CLT_DIST ?? join(root, "dist"));
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

const { outputFiles } = await build({
  absWorkingDir: root,
  entryPoints: { clt: "ui/cli/main.ts", daemon: "actors/daemon/main.ts" },
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  external: [...Object.keys(manifest.dependencies), "bufferutil", "utf-8-validate"],
  write: false,
});

const digest = createHash("sha256");
for (const file of outputFiles) digest.update(file.contents);
const define = {
  CLT_VERSION: JSON.stringify(manifest.version),
  CLT_BUILD: JSON.stringify(digest.digest("hex").slice(0, 12)),
};

rmSync(outdir, { recursive: true, force: true });
mkdirSync(outdir, { recursive: true });
writeFileSync(join(outdir, "package.json"), '{ "type": "commonjs" }\n');
for (const file of outputFiles) {
  const { code } = await transform(file.text, {
    format: "cjs",
    target: "node20",
    supported: { "dynamic-import": false },
    define,
  });
  writeFileSync(file.path, code, { mode: basename(file.path) === "clt.js" ? 0o755 : 0o644 });
}
