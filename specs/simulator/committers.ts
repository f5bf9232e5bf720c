/** What people do with Git meanwhile: the person in their checkout, and a colleague at the remote. */
import { hasTurn, isActive } from "../../machines/rules/status.ts";
import { differing, merge, withoutBoard, withPaths } from "./repository.ts";
import { world } from "./world.ts";

const tasksOf = ({ root }) => Object.values(world.life?.daemon.tree.project(root)?.tasks ?? {});

/** Nothing can tell a person's edit from that of a task which is at work in the checkout. */
export const isCheckoutFree = (project) =>
  !project.hasInPlace ||
  (world.life?.daemon.tree.project(project.root) && !world.invariants.hasLostStore && !tasksOf(project).some(isActive));

function changeOf(project, who) {
  const name = `${who}${project.changes++}`;
  return { [name]: name, ...(world.chance(0.5) && { shared: name }) };
}

export function editCheckout(project) {
  const { checkout } = project.repo;
  world.log("person edits", project.root);
  checkout.files = { ...checkout.files, ...changeOf(project, "personal") };
}

export function commitInCheckout(project) {
  const { repo } = project;
  const change = changeOf(project, "personal");
  repo.checkout.files = { ...repo.checkout.files, ...change };
  repo.branch = repo.commit(repo.branch, { ...repo.files(repo.branch), ...change }, "person");
  world.log("person commits", repo.branch);
}

/** `git pull --rebase -X theirs`, and perhaps `git push`. */
export function pull({ repo }, pushes) {
  let tip = repo.remote;
  for (const { id, parent } of repo.log(repo.branch, repo.remote).reverse()) {
    const { files, conflicts } = merge(repo.files(parent), repo.files(tip), repo.files(id));
    tip = repo.commit(tip, withPaths(files, repo.files(id), conflicts), "person");
  }
  if (repo.moveBranch(tip).length > 0) return;
  world.log(pushes ? "person pushes" : "person pulls", tip);
  if (pushes) repo.remote = tip;
  repo.tracking = repo.remote;
}

export function pushAsColleague(project) {
  const { repo } = project;
  const change = { ...changeOf(project, "theirs"), ...(world.chance(0.2) && { "tasks/theirs": `${project.changes}` }) };
  repo.remote = repo.commit(repo.remote, { ...repo.files(repo.remote), ...change }, "colleague");
}

export function isInTheWay(project) {
  const tasks = tasksOf(project);
  const held = tasks.some(({ phase, reason }) => phase === "held" && reason.includes("in the way"));
  return held && modified(project).length > 0 && !tasks.some((task) => hasTurn(task) && task.placement.inPlace);
}

function modified({ repo }) {
  const committed = withoutBoard(repo.files(repo.branch));
  return differing(committed, repo.checkout.files).filter((path) => path in committed);
}

/** `git restore .` */
export function clearTheWay(project) {
  const { repo } = project;
  world.log("person undoes their changes", project.root);
  repo.checkout.files = withPaths(repo.checkout.files, repo.files(repo.branch), modified(project));
}
