/** What an agent may write to by default, beside its working directory. */
import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Env } from "../../redact.ts";
import type { Site } from "../runners/runner.ts";

const userCache = process.platform === "darwin" ? "Library/Caches" : ".cache";
const pnpmStore = process.platform === "darwin" ? "Library/pnpm/store" : ".local/share/pnpm/store";

/** Package caches under the home folder, by a file that shows that a project uses them. None is on anyone's PATH. */
const caches: Record<string, string[]> = {
  "package.json": [".npm"],
  "pnpm-lock.yaml": [pnpmStore, `${userCache}/pnpm`],
  "yarn.lock": [`${userCache}/yarn`, ".yarn/berry/cache"],
  "bun.lock": [".bun/install/cache"],
  "Cargo.toml": [".cargo/registry", ".cargo/git"],
  "go.mod": ["go/pkg", `${userCache}/go-build`],
  "pyproject.toml": [`${userCache}/pip`, ".cache/uv"],
  "requirements.txt": [`${userCache}/pip`],
  "pom.xml": [".m2/repository"],
  "settings.gradle": [".gradle/caches"],
};

/** A sandbox can open up only a folder that exists, so those that this project needs are made. */
export function writableFolders({ cwd, inbox }: Site, env: Env, extra: readonly string[]): string[] {
  const home = env.HOME ?? homedir();
  const folders = Object.entries(caches).flatMap(([sign, paths]) => {
    const absolute = paths.map((path) => join(home, path));
    if (existsSync(join(cwd, sign))) for (const path of absolute) mkdirSync(path, { recursive: true });
    return absolute.filter((path) => existsSync(path));
  });
  return [...new Set([inbox, ...folders, ...extra])];
}

/** Then opening up the temp folder would open up the home folder, or our own state, with it. */
export const livesInTemp = ({ inbox }: Site, env: Env): boolean =>
  ["/tmp", "/private/tmp", env.TMPDIR?.replace(/\/+$/, "")].some(
    (temp) => temp && [env.HOME ?? homedir(), inbox].some((path) => `${path}/`.startsWith(`${temp}/`)),
  );
