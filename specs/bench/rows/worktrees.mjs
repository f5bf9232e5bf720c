import assert from "node:assert/strict";
import { commandBoard, startDaemon } from "../projects.mjs";
import { inNodeStarts, median } from "../timing.mjs";

const tasksPerSample = 10;

/** Returns a function that queues tasks which each change a file, and gives the milliseconds per task of running them. */
async function warmProject(world, files) {
  const project = world.project({ git: true, files: { ...files, ...commandBoard([]) } });
  await project.clt("agent git-commit enable");
  await startDaemon(world);
  let made = 0;
  const sample = async () => {
    const commands = Array.from({ length: tasksPerSample }, () => `echo ${++made} > work.txt`);
    project.write("tasks/todo.md", commandBoard(commands)["tasks/todo.md"]);
    project.git("commit", "--all", "--message", "Queue some tasks");
    const start = performance.now();
    await project.clt("run");
    const ms = performance.now() - start;
    assert.equal(project.git("rev-list", "--count", "--author=CLT Agent", "HEAD"), String(made));
    assert.equal(project.git("status", "--porcelain"), "");
    return ms / tasksPerSample;
  };
  await sample();
  return { project, sample };
}

const small = {
  name: "overhead per task: worktree, commit and land",
  unit: "N",
  target: 3.5,
  measure: async (world) =>
    inNodeStarts(world, (await warmProject(world, { "a.txt": "a\n" })).sample, { samples: 9, warmUps: 1 }),
};

const large = {
  name: "the same with 20,000 files, worktree warm",
  unit: "ms",
  async measure(world) {
    const files = Array.from({ length: 20_000 }, (_, at) => [
      `src/part-${at % 200}/file-${at}.txt`,
      `File number ${at}\n`,
    ]);
    const { project, sample } = await warmProject(world, Object.fromEntries(files));
    const [ours, fresh] = [[], []];
    for (let round = 0; round < 5; round++) {
      ours.push(await sample());
      const start = performance.now();
      project.git("worktree", "add", "--detach", `../fresh-${round}`);
      fresh.push(performance.now() - start);
    }
    return {
      figure: median(ours),
      target: median(fresh) / 2,
      note: "the target is half of a fresh `git worktree add`",
    };
  },
};

export const rows = [small, large];
