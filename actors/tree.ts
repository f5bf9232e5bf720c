/** The supervision tree: which machine does what to the world, and what happens when it crashes. */
import { daemonId, finalizerId, schedulerId, workerId } from "../machines/actions.ts";
import { courierId, courierMachine, type CourierContext, type CourierRequest } from "../machines/courier.ts";
import { daemonMachine, type DaemonContext, type DaemonEvent } from "../machines/daemon.ts";
import { finalizerMachine } from "../machines/finalizer.ts";
import { guardianMachine } from "../machines/guardian.ts";
import { projectMachine, type ProjectRequest } from "../machines/project/machine.ts";
import type { ProjectContext } from "../machines/project/schedule.ts";
import { goesOn, hasTurn, isActive, type ProjectStatus } from "../machines/rules/status.ts";
import type { Work } from "../machines/rules/work.ts";
import { schedulerMachine, type SchedulerContext, type SchedulerRequest } from "../machines/scheduler.ts";
import { workerMachine } from "../machines/worker/machine.ts";
import type { Kind, Store } from "../runtime/actor.ts";
import type { Clock } from "../runtime/clock.ts";
import { isTrouble } from "../runtime/errors.ts";
import { Host } from "../runtime/host.ts";
import type { ChildSpec } from "../runtime/supervision.ts";
import { finalizerEffects } from "./finalizer/effects.ts";
import { guardianEffects, guardianOnlyLooks } from "./guardian/effects.ts";
import { courierEffects, needsCourier } from "./intake/courier.ts";
import { projectEffects, projectOnlyLooks } from "./project/effects.ts";
import { projectKey } from "./state/paths.ts";
import type { Surroundings } from "./surroundings.ts";
import { workerEffects, workerOnlyLooks } from "./worker/effects.ts";

const spec: ChildSpec = {
  strategy: "oneForOne",
  restartsMax: 3,
  windowMs: 60_000,
  backoffMs: 200,
  onExhausted: "setAside",
};

/** They are handed in, as the runner is, because they need more of the board than the other effects do. */
export type SchedulerEffectsFor = (around: Surroundings) => Kind["effects"];

const kindsFor = (around: Surroundings, schedulerEffects?: SchedulerEffectsFor): Record<string, Kind> => ({
  daemon: { machine: daemonMachine, migrations: [], effects: {}, spec },
  project: {
    machine: projectMachine,
    migrations: [],
    effects: projectEffects(around),
    onlyLooks: projectOnlyLooks,
    spec,
  },
  worker: { machine: workerMachine, migrations: [], effects: workerEffects(around), onlyLooks: workerOnlyLooks, spec },
  finalizer: { machine: finalizerMachine, migrations: [], effects: finalizerEffects(around), spec },
  // A worker whose guardian is set aside would wait for it for ever.
  guardian: {
    machine: guardianMachine,
    migrations: [],
    effects: guardianEffects(around),
    onlyLooks: guardianOnlyLooks,
    spec: { ...spec, onExhausted: "escalate" },
  },
  scheduler: {
    machine: schedulerMachine,
    migrations: [],
    effects: schedulerEffects?.(around) ?? {},
    onlyLooks: ({ type }) => type === "look",
    spec,
  },
  courier: { machine: courierMachine, migrations: [], effects: courierEffects(around), spec },
});

const toScheduler = (root: string, event: SchedulerRequest): DaemonEvent => ({
  type: "route",
  project: schedulerId(projectKey(root)),
  root,
  kind: "scheduler",
  event,
});

export class Tree {
  readonly host: Host;
  /** By project, the tasks that had begun when its courier was last woken. */
  readonly #begun = new Map<string, string>();

  constructor(
    store: Store,
    clock: Clock,
    around: Omit<Surroundings, "tasksOf">,
    jobs: number,
    schedulerEffects?: SchedulerEffectsFor,
  ) {
    const tasksOf = (root: string) => Object.values(this.project(root)?.tasks ?? {});
    this.host = new Host({ kinds: kindsFor({ ...around, tasksOf }, schedulerEffects), store, clock, isTrouble });
    this.host.spawnRoot(daemonId, "daemon", null);
    const workers = [...this.host.rows].flatMap(([id, { kind }]) => (kind === "worker" ? id : []));
    this.host.post<DaemonEvent>(daemonId, { type: "configured", jobs, workers });
    this.host.subscribe((changed) => changed.forEach((actor) => this.#wakeCourier(actor)));
  }

  /** When a task begins or ends, and when a daemon first sees the project. */
  #wakeCourier(actor: string): void {
    const row = this.host.rows.get(actor);
    if (row?.kind !== "project") return void this.#begun.delete(actor);
    const { root, tasks, orders } = row.snapshot.context as ProjectContext;
    const begun = Object.values(tasks)
      .flatMap(({ id, generation }) => (generation > 0 ? id : []))
      .join();
    if (this.#begun.get(actor) === begun) return;
    this.#begun.set(actor, begun);
    if (!needsCourier(root)) return;
    const event: CourierRequest = { type: "wake", order: orders[0]?.id };
    this.host.post(daemonId, { type: "route", project: courierId(actor), root, kind: "courier", event });
  }

  #courierOf(project: string): { isBusy: boolean; trouble: string | null } {
    const id = courierId(project);
    const row = this.host.rows.get(id);
    if (!row) return { isBusy: false, trouble: null };
    const { soon, problem } = row.snapshot.context as CourierContext;
    const fault = row.setAside ?? this.host.troubles.get(id);
    if (fault) return { isBusy: false, trouble: `Nothing is being written back: ${fault}` };
    return { isBusy: soon || row.effects.length > 0, trouble: problem };
  }

  get root(): DaemonContext | undefined {
    return this.host.rows.get(daemonId)?.snapshot.context as DaemonContext | undefined;
  }

  project(root: string): ProjectContext | undefined {
    return this.projectById(projectKey(root));
  }

  /** Of the project that the actor is, or belongs to. */
  projectById(actor: string): ProjectContext | undefined {
    const row = this.host.rows.get(actor.split(/[/.]/)[0] ?? "");
    return row?.kind === "project" ? (row.snapshot.context as ProjectContext) : undefined;
  }

  projects(): ProjectContext[] {
    return [...this.host.rows.values()].flatMap((row) =>
      row.kind === "project" ? (row.snapshot.context as ProjectContext) : [],
    );
  }

  tellDaemon(event: DaemonEvent): Promise<void> {
    return this.host.send(daemonId, event);
  }

  /** Starts the project's actor if need be. */
  tell(root: string, event: ProjectRequest): Promise<void> {
    return this.tellDaemon({ type: "route", project: projectKey(root), root, event });
  }

  wake(root: string): void {
    this.host.post<DaemonEvent>(daemonId, { type: "route", project: projectKey(root), root, event: { type: "wake" } });
  }

  /** By its project's id. */
  scheduler(project: string): SchedulerContext | undefined {
    return this.host.rows.get(schedulerId(project))?.snapshot.context as SchedulerContext | undefined;
  }

  schedulers(): SchedulerContext[] {
    return [...this.host.rows.values()].flatMap((row) =>
      row.kind === "scheduler" ? (row.snapshot.context as SchedulerContext) : [],
    );
  }

  /** Starts the project's scheduler if need be. */
  tellScheduler(root: string, event: SchedulerRequest): Promise<void> {
    return this.tellDaemon(toScheduler(root, event));
  }

  wakeScheduler(root: string): void {
    this.host.post(daemonId, toScheduler(root, { type: "wake" }));
  }

  /** Why the project's scheduler cannot go on just now. */
  schedulerTrouble(project: string): string | null {
    const id = schedulerId(project);
    const setAside = this.host.rows.get(id)?.setAside;
    if (setAside) return `clt failed while handling this project's schedules: ${setAside} Try \`clt agent retry\`.`;
    return this.host.troubles.get(id) ?? null;
  }

  /** Whether it has dealt with all that it was told, or cannot. */
  schedulerRests(root: string): boolean {
    const row = this.host.rows.get(schedulerId(projectKey(root)));
    return !row || row.snapshot.value === "waiting" || this.schedulerTrouble(projectKey(root)) !== null;
  }

  /** Whether the project has looked at its board since it was last told anything. */
  hasLooked(root: string): boolean {
    const row = this.host.rows.get(projectKey(root));
    return !row || row.snapshot.value === "idle" || row.setAside !== null || this.host.troubles.has(projectKey(root));
  }

  /** Whether a worker is still carrying out a stop, a block or a release. */
  isHalting(root: string): boolean {
    return Object.keys(this.project(root)?.tasks ?? {}).some((task) => {
      const row = this.host.rows.get(workerId(projectKey(root), task));
      if (!row || row.setAside !== null || this.host.troubles.has(workerId(projectKey(root), task))) return false;
      const { halt, next } = row.snapshot.context as Work;
      return halt !== null || next.kind === "release" || (next.kind === "wait" && row.snapshot.value !== "waiting");
    });
  }

  /** Whether anything will happen in it without a person. */
  isBusy({ root, id, orders, tasks }: ProjectContext): boolean {
    if (this.host.rows.get(id)?.setAside) return false;
    return orders.length > 0 || Object.values(tasks).some(isActive) || !this.hasLooked(root);
  }

  /** Whether the daemon must stay for it: also while a landing waits to be tried again, or word is being sent. */
  hasDeadline(project: ProjectContext): boolean {
    const row = this.host.rows.get(project.id);
    const hasMore = Object.values(project.tasks).some(goesOn) || this.#courierOf(project.id).isBusy;
    return this.isBusy(project) || hasMore || (row?.setAside === null && row.effects.length > 0);
  }

  statusOf({ id, tasks, orders, served, problem, halted, warnings }: ProjectContext): ProjectStatus {
    const { rows, troubles, storeTrouble } = this.host;
    const troubleOf = (actor: string) => [...troubles].find(([other]) => `${other}/`.startsWith(`${actor}/`))?.[1];
    const setAside = rows.get(id)?.setAside;
    const crashed = setAside && `clt failed while handling this project: ${setAside} Try \`clt agent retry\`.`;
    const notes = [
      ...(Object.values(tasks).filter(hasTurn).length > 1 ? warnings : []),
      this.schedulerTrouble(id) ?? [],
      this.#courierOf(id).trouble ?? [],
    ].flat();
    return {
      tasks: Object.values(tasks).map((task) => ({
        ...task,
        reason: troubleOf(workerId(id, task.id)) ?? troubleOf(finalizerId(id, task.id)) ?? task.reason,
      })),
      ...(notes.length > 0 && { warnings: notes }),
      working: served || orders.length > 0,
      problem:
        storeTrouble ??
        crashed ??
        troubles.get(id) ??
        problem ??
        (halted && `${halted} Put that right, then \`clt run\`.`),
    };
  }
}
