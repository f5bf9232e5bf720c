import { join } from "node:path";
import type { ProjectEffects, ProjectResult } from "../../machines/project/machine.ts";
import { listed } from "../../machines/rules/delivery.ts";
import { boardOf } from "../git/repository.ts";
import { statusOf } from "../git/status.ts";
import { isUnder } from "../git/trees.ts";
import { Worktree } from "../git/worktree.ts";
import { isPlaceholder } from "../guardian/agents/claude-sandbox.ts";
import { readCheckpoint } from "../state/runs.ts";

const warningsMax = 10;

/** Only advice, so a worktree that cannot be read just now has no changes. */
async function filesOf(root: string, task: string): Promise<string[]> {
  try {
    const folder = readCheckpoint(root, task)?.work.delivery?.folder;
    if (!folder) return [];
    const { top, options, repository } = await Worktree.holding(root, folder);
    const { dirty } = await statusOf(top, ["--untracked-files=all"], options);
    return dirty
      .map(({ path }) => path)
      .filter((path) => !isUnder(path, boardOf(repository)) && !isPlaceholder(join(top, path)));
  } catch {
    return [];
  }
}

export async function compare({ root, tasks }: ProjectEffects["compare"]): Promise<ProjectResult> {
  const startedAt = Date.now();
  const seen: { title: string; files: Set<string> }[] = [];
  const warnings: string[] = [];
  for (const { id, title } of tasks) {
    const files = await filesOf(root, id);
    for (const other of seen) {
      const shared = files.filter((path) => other.files.has(path));
      if (shared.length > 0) warnings.push(`"${other.title}" and "${title}" are both changing ${listed(shared)}.`);
    }
    seen.push({ title, files: new Set(files) });
  }
  return { type: "compared", warnings: warnings.slice(0, warningsMax), tookMs: Date.now() - startedAt };
}
