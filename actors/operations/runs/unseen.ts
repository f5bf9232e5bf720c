import { listed } from "../../../machines/rules/delivery.ts";
import type { Settings } from "../../../machines/rules/settings.ts";
import type { RunOptions } from "../../../machines/rules/status.ts";
import { unseenFiles, untrackedAs } from "../../git/provisions.ts";
import { lookUp } from "../../git/repository.ts";

/** Null too if Git cannot say; the first task then tells why. */
export async function unseenNotice(root: string, settings: Settings, options: RunOptions): Promise<string | null> {
  const { git = settings.git, isolation = settings.isolation } = options;
  if (git === "off" || isolation === "inplace") return null;
  try {
    const files = await unseenFiles(root, (await lookUp(root)).repository.prefix, settings);
    const missing = [];
    for (const name of [...settings.copy, ...settings.link])
      if ((await untrackedAs(root, name)).length === 0) missing.push(name);
    const notices = [
      files.length > 0 && `Tasks work in worktrees, and will not see your uncommitted changes to ${listed(files)}.`,
      missing.length > 0 && `In \`copy\` or \`link\`, no untracked file matches ${listed(missing)}.`,
    ];
    return notices.filter(Boolean).join("\n") || null;
  } catch {
    return null;
  }
}
