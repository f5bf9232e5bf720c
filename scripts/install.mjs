// Installs whatever a checkout lacks, so that `npm test` and `npm start` work on a fresh clone. Uses only Node itself.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";

const root = resolve(import.meta.dirname, "..");

const readJson = (...parts) => (existsSync(join(...parts)) ? JSON.parse(readFileSync(join(...parts), "utf8")) : null);

function isInstalled(folder) {
  const { packages } = readJson(folder, "package-lock.json");
  return Object.entries(packages).every(
    ([path, { version, optional }]) => !path || optional || readJson(folder, path, "package.json")?.version === version,
  );
}

function install(folder, what) {
  if (isInstalled(folder)) return;
  console.error(`Installing ${what}...`);
  // Nothing here needs an install script, and this package's own would build it a second time.
  const flags = [
    "--no-save",
    "--include=dev",
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--global=false",
    "--loglevel=error",
  ];
  const { status } = spawnSync("npm", ["install", ...flags, "--prefix", folder], { cwd: folder, stdio: [0, 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

/**
 * For `npm install --global <git URL>`, npm prepares a temporary clone with a second npm, which inherits --global and
 * so links the clone where the package is about to be unpacked. What follows is a broken install and an obscure error.
 */
function refuseLinkedClone() {
  const { _PACOTE_NO_PREPARE_: preparesClone, npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
  if (!preparesClone || !prefix || !name) return;
  const target = join(prefix, "lib/node_modules", name);
  if (!existsSync(target) || realpathSync(target) !== realpathSync(root)) return;
  console.error("To install globally from a git URL, npm needs one more flag: npm install -g --install-links <URL>");
  process.exit(1);
}

refuseLinkedClone();
install(root, "the development packages");
if (process.argv.includes("--agents")) install(join(root, "specs/agents"), "the agent CLIs for the specs (400 MB)");
