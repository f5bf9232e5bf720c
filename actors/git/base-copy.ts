import { constants } from "node:fs";
import { cp } from "node:fs/promises";
import { dirname, join } from "node:path";
import { makePrivateFolder, removePath } from "../../runtime/files.ts";
import { git, gitLine } from "./git.ts";
import { work } from "./indexes.ts";
import { listIgnored } from "./status.ts";
import { commitTree } from "./trees.ts";

/**
 * Makes a repository of its own at `target` that holds `tree`, and returns the project's folder in it. Checks often
 * need ignored files, such as .env, so those beside the project's own are copied; with `whole`, ignored folders too.
 */
export async function checkOutCopy(root: string, tree: string, target: string, whole: boolean): Promise<string> {
  const [top = root, prefix = ""] = (await gitLine(root, ["rev-parse", "--show-toplevel", "--show-prefix"])).split(
    "\n",
  );
  const commit = await commitTree(root, tree, "The project before the task");
  removePath(target);
  makePrivateFolder(dirname(target));
  await git(root, ["clone", "--quiet", "--shared", "--no-checkout", "--", top, target]);
  await git(target, ["checkout", "--quiet", "--detach", commit]);
  const ignored = await gitLine(root, [...listIgnored, ...work]);
  for (const path of ignored.split("\0").filter((one) => one && (whole || !one.endsWith("/")))) {
    const options = { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE };
    // One that cannot be copied, such as a socket, is one that a fresh copy lacks.
    await cp(join(root, path), join(target, prefix, path), options).catch(() => {});
  }
  return join(target, prefix);
}
