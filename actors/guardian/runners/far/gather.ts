/** Packs up what a process has left in a box, and takes away the login that it was lent. */
import { readdirSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { errnoOf, Failure, messageOf } from "../../../../runtime/errors.ts";
import { listFolder, readText, removePath } from "../../../../runtime/files.ts";
import { filesAt, putFile, wrap } from "../../../../runtime/parcel.ts";
import { profileHome } from "../../../config/profiles.ts";
import { makePack } from "../../../git/packs.ts";
import { capture } from "../../../git/patches.ts";
import { agentNamed } from "../../agents/index.ts";
import type { Answer, Order } from "../remote/terms.ts";
import type { Begun, Layout } from "./layout.ts";
import { noteKnown } from "./tree.ts";

type Packed = Answer<"gather">["work"];

/** What Node makes of a byte that is not UTF-8. Only Git can carry a file with such a name. */
const replacement = "\uFFFD";
const oddName = "A file that no commit can hold has a name that is not UTF-8.";

const holdsOddName = (folder: string): boolean =>
  readdirSync(folder, { withFileTypes: true }).some(
    (entry) => entry.name.includes(replacement) || (entry.isDirectory() && holdsOddName(join(folder, entry.name))),
  );

/** Returns why it cannot travel, if it cannot. That must not hold back the work itself. */
async function packStranded(keep: string, parcel: string): Promise<string | undefined> {
  if (listFolder(keep).length === 0) return;
  if (holdsOddName(keep)) return `${oddName} They are in ${keep}.`;
  try {
    putFile(parcel, await wrap(filesAt(keep, ".")));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return `${error.message} They are in ${keep}.`;
  }
}

async function packWork(box: Layout, order: Order, { takenAt }: Begun): Promise<Packed> {
  const { patch, spec } = order;
  const { folder } = box.files(spec.name);
  const worktree = await box.worktree(order);
  removePath(join(await worktree.mend(patch), "index.lock"));
  const keep = join(folder, "left");
  const captured = await capture(worktree, patch, takenAt, keep).catch((error: unknown) => {
    if (errnoOf(error) !== "ENOENT" || !messageOf(error).includes(replacement)) throw error;
    throw new Failure("runner", oddName, `Fetch what you need from ${worktree.top}.`);
  });
  const tree = captured.patch.to;
  if (tree !== patch.to)
    renameSync(
      await makePack(worktree.top, join(folder, "out"), { trees: [tree], known: [patch.to] }),
      join(folder, "work"),
    );
  const stayed = await packStranded(keep, join(folder, "stranded"));
  noteKnown(box, tree);
  const bytes = (file: string) => statSync(join(folder, file), { throwIfNoEntry: false })?.size ?? 0;
  return { tree, packBytes: bytes("work"), strandedBytes: bytes("stranded"), stayed };
}

function loginIn({ profile }: Order): string | null {
  const file = profile && agentNamed(profile.agent).login.file;
  return file ? readText(join(profileHome(profile.name), file)) : null;
}

/** A container that is kept, or a folder on a shared host, must hold no credential. */
export function returnLogin(order: Order | null): void {
  const home = order?.profile && profileHome(order.profile.name);
  if (home) for (const name of listFolder(home)) if (/\.(json|toml)$/.test(name)) removePath(join(home, name));
}

/** Safe to repeat: the work is packed once, so that a download can go on where it broke off. */
export async function gather(box: Layout, name: string, session: string | null): Promise<Answer<"gather">> {
  const [order, begun, files] = [box.read<Order>(name, "order"), box.read<Begun>(name, "begun"), box.files(name)];
  if (!order || !begun) return { work: null, values: [], login: null };
  const { job, away } = order.spec;
  await files.tidy(job, begun.cwd, session);
  let work = box.read<Packed>(name, "packed");
  if (!work && away?.makesWork) box.write(name, "packed", (work = await packWork(box, order, begun)));
  const values = job.kind === "check" ? [] : Object.entries(await files.values());
  return { work, values, login: loginIn(order) };
}
