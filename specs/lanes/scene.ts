import { committing, landed } from "../landing/repositories.ts";
import { command } from "../runs/scene.ts";

/** A command task that writes a file of its own name, and counts its runs outside any worktree. */
export const step = (id, lane, { work = `echo ${id} > ${id}.txt`, options = "" } = {}) =>
  command(`echo ${id} >> "$HOME/runs"; ${work}`, `id=${id}${lane ? ` lane=${lane}` : ""} ${options}`.trim());

export const gateIn = (id, lane) => `Look at it <!-- clt id=${id} type=gate lane=${lane} -->`;

/** The task of each commit that clt made on `ref`, oldest first. */
export const tasksOn = (repository, ref = "main") =>
  landed(repository, ref).map(
    (commit) => /^CLT-(?:Run|Stacked): (\w+)/m.exec(repository.git("log", "-1", "--format=%B", commit))[1],
  );

export const statesOf = async (p) => Object.fromEntries((await p.json("list")).map(({ id, state }) => [id, state]));

export const branches = (p) =>
  p.git("for-each-ref", "--format=%(refname:short)", "refs/heads/clt").split("\n").filter(Boolean);

/** A lane `web` whose tasks have all run, and which waits for its review. */
export async function reviewed({ make = committing, ...options }) {
  const made = await make(options);
  await made.p.clt("lane set web --review");
  await made.p.clt("run");
  return made;
}

/**
 * Settings that make the agent a shell script, for specs in which it only has to change files. It answers its nth
 * prompt with `works[n]`, or the last. It leaves that prompt in `$HOME/prompt`, and a line for it in `$HOME/turns`.
 */
export function shellAgent(...works) {
  const cases = works.map((work, at) => `${at + 1 < works.length ? at + 1 : "*"}) ${work};;`).join(" ");
  const script = `cat > "$HOME/prompt"; echo "$0 $1" >> "$HOME/turns"
    case $(grep -c "" "$HOME/turns") in ${cases} esac; echo "COMPLETED: Done."`;
  const argv = (kind) => JSON.stringify(["sh", "-c", script, kind, "{session}"]);
  return `agent = "shell"\naccess = "full"\nagents.shell = { command = ${argv("begun")}, resume = ${argv("resumed")} }`;
}
