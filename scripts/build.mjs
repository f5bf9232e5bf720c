// Bundles the source into dist/, or into CLT_DIST: clt.js and daemon.js with the chunks that they share, some
// programs of one file each, and the pages.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { build, transform } from "esbuild";
import { linkChunks } from "./build/chunks.mjs";
import { lazyBuiltins } from "./build/lazy-builtins.mjs";
import { copyLockAddons, lockAddon } from "./build/lock-addon.mjs";
import { licenceNotices } from "./build/notices.mjs";
import { buildPages } from "./build/pages.mjs";

const root = resolve(import.meta.dirname, "..");
const outdir = resolve(process.env.CLT_DIST ?? join(root, "dist"));
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

const common = {
  absWorkingDir: root,
  outdir,
  bundle: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  external: [
    ...Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }),
    "bufferutil",
    "utf-8-validate",
  ],
  plugins: [lockAddon, lazyBuiltins],
  legalComments: "none",
  metafile: true,
  write: false,
};

const sharing = { clt: "ui/cli/main.ts", daemon: "actors/daemon/main.ts" };

const programs = {
  "check-store": "runtime/store/check.ts",
  terminal: "runtime/keeper/terminal.ts",
  far: "actors/guardian/runners/far/main.ts",
  handoff: "actors/memory/handoff-program.ts",
  proxy: "actors/intake/trackers/proxy-client.ts",
};

const [shared, apart, pages] = await Promise.all([
  // esbuild splits only ES modules. linkChunks turns them into CommonJS, which Node starts faster.
  build({ ...common, entryPoints: sharing, format: "esm", splitting: true }),
  build({ ...common, entryPoints: programs, format: "cjs" }),
  buildPages(root, outdir),
]);

const digest = createHash("sha256");
for (const file of [...shared.outputFiles, ...apart.outputFiles]) digest.update(file.contents);

// Names are kept, so that a stack trace in a bug report can be read.
const finish = {
  target: "node20",
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  define: {
    CLT_VERSION: JSON.stringify(manifest.version),
    CLT_BUILD: JSON.stringify(digest.digest("hex").slice(0, 12)),
  },
};

const files = {
  ...(await linkChunks(shared, Object.keys(sharing), finish)),
  ...Object.fromEntries(
    await Promise.all(
      apart.outputFiles.map(async ({ path, text }) => [basename(path), (await transform(text, finish)).code]),
    ),
  ),
  ...Object.fromEntries(pages.outputFiles.map(({ path, text }) => [basename(path), text])),
  "package.json": '{ "type": "commonjs" }\n',
  "NOTICES.txt": licenceNotices(root, [shared.metafile, apart.metafile, pages.metafile]),
};

mkdirSync(outdir, { recursive: true });
const earlier = readdirSync(outdir);
if (earlier.length > 0 && !earlier.includes("clt.js")) throw new Error(`${outdir} holds something other than a build.`);
for (const name of earlier) rmSync(join(outdir, name), { recursive: true });
for (const [name, text] of Object.entries(files)) {
  writeFileSync(join(outdir, name), text, { mode: name === "clt.js" ? 0o755 : 0o644 });
}
copyLockAddons(root, outdir);
