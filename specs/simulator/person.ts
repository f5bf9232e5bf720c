/** A person at the command line, through the real operations, and in an editor. */
import { land } from "../../actors/operations/lanes/land.ts";
import { approve, reject } from "../../actors/operations/review/decide.ts";
import { resume, stop } from "../../actors/operations/runs/control.ts";
import { workOf } from "../../actors/operations/runs/orders.ts";
import { run } from "../../actors/operations/runs/run.ts";
import { Standing } from "../../actors/operations/runs/standing.ts";
import { askToVisit } from "../../actors/operations/runs/visit.ts";
import { reply } from "../../actors/operations/threads/reply.ts";
import { forgetFinished } from "../../actors/state/published.ts";
import { isStarted, leaveRequest } from "../../actors/state/requests.ts";
import { isStacked } from "../../machines/rules/stack.ts";
import { isDone } from "../../machines/rules/task.ts";
import { errnoOf, Failure } from "../../runtime/errors.ts";
import { commitInCheckout, editCheckout, isCheckoutFree, pull } from "./committers.ts";
import { newTaskId, withSubtasks } from "./fakes/board.ts";
import { newWorkflows } from "./workflows.ts";
import { world } from "./world.ts";

async function attach(input, call) {
  const id = await askToVisit(input, call);
  await call.daemon.until(() => !workOf(call, id)?.visit, call.signal);
}

const operations = { run, stop, resume, approve, reject, attach, land, reply };

const whims = {
  answer: 8,
  run: 4,
  runOne: 1,
  stop: 2,
  attach: 2,
  cancel: 1,
  block: 1.5,
  unblock: 2,
  move: 2,
  remove: 0.5,
  stash: 1,
  edit: 2,
  commit: 2,
  inLane: 3,
  rewire: 1,
};

const refOf = ({ id, title }) => (id === null ? { title } : { id });
const standingOf = ({ root }) => new Standing({ root, daemon: world.life?.daemon });

export class Person {
  /** Commands that have not returned. */
  calls = new Set();
  #made = 0;

  act() {
    const project = world.pick([...world.projects.values()]);
    const open = project.board.all().filter((card) => !isDone(card));
    const doing = open.filter(({ status }) => status === "doing");
    const card = world.pick(doing.length > 0 && world.chance(0.7) ? doing : open);
    if (card) world.outside(() => this[world.weighted(whims)](project, card));
  }

  run(project) {
    this.#call(project, "run", { once: world.faulty && world.chance(0.15) });
  }

  runOne(project, card) {
    this.#call(project, "run", { task: refOf(card) }, card);
  }

  stop(project, card) {
    this.#call(project, "stop", { task: world.chance(0.7) ? refOf(card) : undefined });
  }

  attach(project, card) {
    this.#call(project, "attach", { task: refOf(card), stay: world.chance(0.4) }, card);
  }

  /** Lands what a lane holds so far, or sends back a task that others may have been built on. */
  inLane(project) {
    const stacked = standingOf(project)
      .started()
      .filter(({ readiness }) => isStacked(readiness.started ?? {}));
    if (stacked.length === 0) return;
    const target = world.pick(stacked);
    if (world.chance(0.5)) this.#call(project, "land", { name: target.readiness.started.lane.name });
    else this.#call(project, "reject", { task: refOf(target), reason: `Redo (${this.#made})`, follow: true }, target);
  }

  rewire(project) {
    project.workflows &&= newWorkflows();
  }

  cancel() {
    const call = world.pick([...this.calls]);
    if (!call?.life || call.life.dead) return;
    world.log("person presses Ctrl-C", call.id);
    call.controller.abort("interrupt");
  }

  block(project, card) {
    world.log("person blocks", card.title);
    this.#request(project, card, { action: "block", reason: "Wait." });
    const id = card.id ?? newTaskId();
    project.board.change(card, { id, note: { kind: "BLOCKED", text: "Wait." } });
    world.invariants.blocked(card);
  }

  /** By hand, as the original clt's users do. */
  unblock(project) {
    const card = project.board.all().find(({ note }) => note?.kind === "BLOCKED");
    if (!card) return;
    world.log("person unblocks by hand", card.title);
    project.board.change(card, { note: { kind: "UNBLOCKED", text: "Go on." } });
    world.invariants.asked(card, "unblock");
  }

  move(project, card, status = world.pick(["todo", "done", "backlog"]), byHand = world.chance(0.4)) {
    if (status === card.status) return;
    world.log(byHand ? "person moves by hand" : "person moves", `${card.title} to ${status}`);
    if (!byHand) for (const one of withSubtasks(card)) this.#request(project, one, { action: "release" });
    project.board.change(card, { status });
    for (const one of withSubtasks(card)) world.invariants.asked(one);
  }

  remove(project, card) {
    const byHand = world.chance(0.4);
    world.log(byHand ? "person deletes by hand" : "person deletes", card.title);
    for (const one of withSubtasks(card)) {
      world.invariants.asked(one);
      if (byHand) continue;
      this.#request(project, one, { action: "release" });
      forgetFinished(project.root, one.id);
    }
    project.board.remove(card);
  }

  /** The board goes back to how it was committed, and may come forward again. */
  stash(project) {
    const { board, committed, stash } = project;
    // Git refuses to pop over a board that has changed since.
    const pops = stash && board.records === committed;
    world.log(pops ? "person pops the stash" : "person stashes", project.root);
    project.stash = board.records;
    board.replace(pops ? stash : committed);
    world.invariants.stashed(project);
  }

  edit(project) {
    if (isCheckoutFree(project)) editCheckout(project);
  }

  commit(project) {
    const { git } = project.settings;
    if (git === "off" || !isCheckoutFree(project)) return;
    commitInCheckout(project);
    if (git === "push" && world.chance(0.5)) pull(project, world.chance(0.7));
  }

  /** Does what `clt why` would suggest, for one task that waits for a person. Returns whether there was one. */
  answer(project) {
    const standing = standingOf(project);
    const targets = [...project.board.all().map((card) => standing.of(card)), ...standing.started()];
    return targets.some((target) => this.#answer(project, target));
  }

  #answer(project, target) {
    const { card, readiness } = target;
    const { state, started, next, reason } = readiness;
    const task = refOf(target);
    const gone = card?.dependencies.some((id) => !project.board.byId(id));
    if (state === "done") return false;
    if (gone) project.board.change(card, { options: { ...card.options, after: [] } });
    else if (card?.status === "backlog") this.move(project, card, "todo", false);
    // Another run in the checkout would meet the same conflict.
    else if (state === "blocked" && started && reason.includes("still in the checkout")) this.#giveUp(project, target);
    else if (started?.question && state !== "stopped" && world.chance(0.8))
      this.#call(
        project,
        "reply",
        { thread: started.question.thread, text: `Reply ${this.#made}.`, follow: true },
        target,
      );
    else if (state === "review" && !started) this.move(project, card, "done", false);
    else if (state === "review" && world.faulty && world.chance(0.3))
      this.#call(project, "reject", { task, reason: `Try again (${this.#made})`, follow: true }, target);
    else if (state === "review") this.#call(project, "approve", { tasks: [task] }, target);
    else if (state === "blocked" || state === "stopped") this.#call(project, "resume", { task, follow: true }, target);
    else if (next?.startsWith("clt done")) this.move(project, card, "done", false);
    else if (next === "clt run TASK" || (card?.parent && isDone(card.parent) && readiness.onRequest))
      this.runOne(project, card);
    else return false;
    return true;
  }

  #giveUp(project, target) {
    if (target.card) return this.move(project, target.card, "backlog", false);
    this.#request(project, target, { action: "release" });
  }

  /** A command that lost its daemon asks the next one again, under the same id. */
  reconnect() {
    for (const call of this.calls) this.#send(call);
  }

  #request(project, card, request) {
    const { root } = project;
    const task = card.id ?? new Standing({ root }).of(card).id;
    if (task === null || !isStarted(root, task)) return;
    leaveRequest(root, { task, ...request });
    world.invariants.requested(card, task);
    if (world.life) world.daemonAfter(world.delay(500), () => world.life.daemon.tree.wake(root));
  }

  #call({ root }, name, input, about = null) {
    const lane = name === "land" ? input.name : name === "approve" && about.readiness.started?.lane?.name;
    const others = lane ? world.invariants.titlesIn(lane) : [];
    for (const title of others) world.invariants.approvedWithLane(title);
    const call = { id: `${name}-${++this.#made}`, root, name, input, about, others };
    world.log(`person calls ${name}`, `${call.id} ${root} ${JSON.stringify(input)}`);
    this.calls.add(call);
    if (about) world.invariants.asked(about, name);
    if (world.life) this.#send(call);
  }

  #send(call) {
    const { life } = world;
    const { id, root, name } = call;
    Object.assign(call, { life, controller: new AbortController() });
    const progress = (update) => void (life.dead || (call.input = update.repeatWith ?? call.input));
    const context = { id, root, env: {}, daemon: life.daemon, signal: call.controller.signal, progress };
    world.daemonAfter(world.delay(50), async () => {
      try {
        life.daemon.environments.lend(root, context.env);
        const result = await operations[name](call.input, context);
        if (name === "stop" && !life.dead && !context.signal.aborted) world.invariants.stopped(result);
      } catch (error) {
        if (life.dead) return;
        world.log("refused", `${id} ${error.message}`);
        world.assert(error instanceof Failure || errnoOf(error), `${name} threw ${error.stack}`);
      }
      if (!life.dead) this.calls.delete(call);
    });
  }
}
