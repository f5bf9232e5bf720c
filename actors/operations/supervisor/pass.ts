/** `clt agent run --once`. */
import { listProjects } from "../../config/registry.ts";
import { daemonOf, findOrder, follow, place, type OrderCall } from "../runs/orders.ts";

export async function pass(_input: unknown, call: OrderCall) {
  const { tree } = daemonOf(call);
  const projects = listProjects().filter(({ paused }) => !paused);
  await tree.tellDaemon({ type: "agents.retry", all: false });
  const results = await Promise.all(
    projects.map(async ({ root, name }) => {
      const here = { ...call, root };
      if (!findOrder(tree.project(root), call.id)) await place(here, { id: call.id, once: true });
      // The summary reads the board, which may be what is wrong.
      const tasks = await follow(here, false).then(
        ({ tasks }) => tasks,
        () => [],
      );
      return { root, name, tasks, problem: tree.project(root)?.problem ?? null };
    }),
  );
  return {
    scanned: projects.length,
    projects: results.filter(({ tasks, problem }) => tasks.length > 0 || problem !== null),
  };
}
