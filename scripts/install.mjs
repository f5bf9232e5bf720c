// Installs whatever a checkout lacks, so that `npm test` and `npm start` work on a fresh clone. Uses only Node itself.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

const root = resolve(import.meta.dirname, "..");

const readJson = (...parts) => (existsSync(join(...parts)) ? JSON.parse(readFileSync(join(...parts), "utf8")) : null);

function isInstalled(folder) {
  const { packages } = readJson(folder, "package-lock.json");
  return Object.entries(packages).every(
    ([path, { version, optional }]) => !path || optional || readJson(folder, path, "package.json")?.version === version,
  );
}

for (const [folder, what] of [
  [root, "the development packages"],
  [join(root, "specs/agents"), "the agent CLIs that the specs drive (about 400 MB)"],
]) {
  if (isInstalled(folder)) continue;
  console.log(`Installing ${what}...`);
  // Nothing here needs an install script, and this package's own would build it a second time.
  const args = [
    "install",
    "--no-save",
    "--include=dev",
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--prefix",
    folder,
  ];
  const { status } = spawnSync("npm", args, { cwd: folder, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}
