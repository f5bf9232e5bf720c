/** Asks a task's worker to open its session for a person. */
import { hasTurn, isActive } from "../../../machines/rules/status.ts";
import { isBuiltIn } from "../../../machines/rules/task.ts";
import { mayBeVisited } from "../../../machines/worker/visit.ts";
import { Failure } from "../../../runtime/errors.ts";
import type { InputOf } from "./index.ts";
import { daemonOf, findOrder, lookAt, place, workOf, type OrderCall } from "./orders.ts";
import { refusal, Standing } from "./standing.ts";

/** Returns the task's id. */
export async function askToVisit({ task: ref, stay = false }: InputOf<"attach">, call: OrderCall): Promise<string> {
  const daemon = daemonOf(call);
  const found = (await lookAt(call)).find(ref);
  const id = found.id ?? "";
  const project = () => daemon.tree.project(call.root);
  if (findOrder(project(), call.id)) return (daemon.environments.lend(call.root, call.env, call.id), id);
  // An agent that has only just started has yet to name its session.
  await daemon.until(() => {
    const [work, status] = [workOf(call, id), project()?.tasks[id]];
    return !work?.agent || work.session !== null || !status || !hasTurn(status);
  }, call.signal);

  const target = new Standing(call).byId(id) ?? found;
  const [work, { started }] = [workOf(call, id), target.readiness];
  if (!started || !work?.session) throw refusal(target, "has no session to open");
  if (work.visit)
    throw new Failure("busy", `"${target.title}" is open in another terminal.`, `\`clt stop ${id}\` ends that.`);
  if (!isBuiltIn(work.session.agent))
    throw new Failure("not-possible", `clt does not know how to open a session of ${work.session.agent}.`);
  if (!mayBeVisited(work)) throw refusal(target, "cannot be opened, as its work has been committed");
  call.progress({ repeatWith: { task: { id }, stay } });
  // One that is under way stays with the order that it works for, so that a waiting `clt run` sees it through.
  const order = isActive(started) ? started.order : call.id;
  await place(call, { id: call.id, task: id }, { type: "attach", call: call.id, order, stay });
  return id;
}
