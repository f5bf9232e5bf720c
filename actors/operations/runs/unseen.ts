import { listed } from "../../../machines/rules/delivery.ts";
import type { Settings } from "../../../machines/rules/settings.ts";
import type { RunOptions } from "../../../machines/rules/status.ts";
import { unseenFiles } from "../../git/provisions.ts";
import { lookUp } from "../../git/repository.ts";

/** Null too if Git cannot say; the first task then tells why. */
export async function unseenNotice(root: string, settings: Settings, options: RunOptions): Promise<string | null> {
  const { git = settings.git, isolation = settings.isolation } = options;
  if (git === "off" || isolation === "inplace") return null;
  const files = await lookUp(root)
    .then(({ repository }) => unseenFiles(root, repository.prefix, settings))
    .catch(() => []);
  return files.length === 0
    ? null
    : `Tasks work in worktrees, and will not see your uncommitted changes to ${listed(files)}.`;
}
