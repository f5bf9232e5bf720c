/** Stands in for actors/git/snapshots.ts. A tree is the list of edits made so far, each a file of its own. */
import { world } from "../world.ts";

export const treeOf = (project) => `tree:${project.edits.join()}`;
export const editsIn = (tree) => tree.slice("tree:".length).split(",").filter(Boolean);

export async function snapshot(root) {
  await world.latency(100);
  const project = world.projects.get(root);
  return project.inGit ? treeOf(project) : null;
}

export async function rescue(root, name) {
  await world.latency(100);
  world.write(() => world.sabotage === "rescue" || world.projects.get(root).rescues.add(name.split(".")[0]));
}

export async function checkOutCopy(root, tree, target) {
  await world.latency(100);
  world.write(() => (world.projects.get(root).base = tree));
  return target;
}

const editsOf = ({ from, to }) => editsIn(to).slice(editsIn(from).length);

export const changedFiles = async (_root, spans) => spans.flatMap(editsOf);

export const keepWork = async (root, name, span) =>
  world.write(() => world.projects.get(root).kept.set(name, editsOf(span)));
export const dropIndexes = () => {};
