/** Bundles the real daemon with fakes in place of its leaves. */
import { dirname, join, relative, resolve } from "node:path";
import { build } from "esbuild";

const root = resolve(import.meta.dirname, "../..");

const fakes = {
  "node:fs": "files",
  "runtime/files.ts": "files",
  "runtime/programs.ts": "programs",
  "runtime/clock.ts": "clock",
  "actors/board/board.ts": "board",
  "actors/board/root.ts": "board",
  "actors/config/registry.ts": "registry",
  "actors/config/settings.ts": "config",
  "actors/board/mirror.ts": "worktree",
  "actors/git/advance.ts": "branches",
  "actors/git/base-copy.ts": "snapshots",
  "actors/git/commit.ts": "worktree",
  "actors/git/diffs.ts": "snapshots",
  "actors/git/indexes.ts": "snapshots",
  "actors/git/lane-branch.ts": "branches",
  "actors/git/left-behind.ts": "worktree",
  "actors/git/refs.ts": "snapshots",
  "actors/git/kept.ts": "kept",
  "actors/git/outputs.ts": "worktree",
  "actors/git/patches.ts": "worktree",
  "actors/git/provisions.ts": "worktree",
  "actors/git/repository.ts": "branches",
  "actors/git/snapshots.ts": "snapshots",
  "actors/git/status.ts": "branches",
  "actors/git/target.ts": "branches",
  "actors/git/trees.ts": "branches",
  "actors/git/worktree.ts": "worktree",
  "actors/guardian/runners/index.ts": "runner",
  "actors/memory/worker.ts": "memory",
  "actors/original/scheduler.ts": "original",
};

/** Loaded lazily, by commands that the simulated person never gives. */
const unused = [
  "actors/discover/index.ts",
  "actors/intake/import.ts",
  "actors/operations/intake/issue.ts",
  "actors/daemon/client.ts",
  "actors/operations/runs/preview.ts",
];

const swap = {
  name: "fakes",
  setup(bundler) {
    bundler.onResolve({ filter: /^\.|^node:fs$/ }, ({ path, importer }) => {
      const name = path.startsWith(".") ? relative(root, resolve(dirname(importer), path)) : path;
      if (unused.includes(name)) return { external: true };
      return name in fakes ? { path: join(import.meta.dirname, "fakes", `${fakes[name]}.ts`) } : undefined;
    });
  },
};

export async function buildSimulator(outfile) {
  const entryPoints = [join(import.meta.dirname, "main.ts")];
  // Request files are named by it, and a trace must be the same in every process.
  const define = { "process.pid": "1" };
  await build({ entryPoints, outfile, define, bundle: true, platform: "node", format: "esm", plugins: [swap] });
}
