/** The projects pane: opening a project, and its switches. */
import { addressOf } from "../../../actors/board/shelf.ts";
import { agentNames, isActive, type StoredCard } from "../../../actors/operations/board/overview.ts";
import type { Item } from "../../../actors/operations/review/report.ts";
import { Failure } from "../../../actors/operations/terms.ts";
import { look } from "../../calls.ts";
import { counted } from "../../wording.ts";
import type { App } from "../app.ts";
import { reveal } from "../columns.ts";
import { readProjects } from "../loads.ts";
import { selectedNeed, selectedProject, type Project, type State } from "../state.ts";
import { showLanes } from "./automation.ts";
import { ask, confirm } from "./dialogs.ts";
import { after, showPage } from "./navigation.ts";
import type { Subject } from "./runs.ts";
import { questionOf } from "./threads.ts";
import { effortCycle } from "./writing.ts";

/** The next key may cycle the same switch, so it must see this change. */
async function refresh(app: App): Promise<void> {
  app.reread();
  await readProjects(app.state);
}

export async function showProjects(app: App, list: State["list"]): Promise<void> {
  showPage(app.state, "projects");
  app.state.list = list;
  await readProjects(app.state);
}

export function offerBoard(app: App): void {
  const init = async (): Promise<void> => {
    await app.call("init", {});
    app.open(app.state.root);
    app.say("Made tasks/ and clt.toml. Space adds a task.");
  };
  confirm(app, `There is no task board in ${app.state.root}. Make one now?`, init, () => showProjects(app, "projects"));
  app.changed();
}

export function openProject(app: App, root: string): void {
  if (root === app.state.root) showPage(app.state, "board");
  else app.open(root);
}

export function openNeed(app: App, { root, id, address, lane, reason, next }: Item): Promise<void> | void {
  const { state } = app;
  openProject(app, root);
  if (lane !== undefined) return showLanes(app, lane);
  const { board, judge } = state.overview ?? {};
  const isIt = (one: StoredCard): boolean =>
    id === null ? addressOf(one) === address : (one.id ?? judge?.(one).started?.id) === id;
  const card = board?.all().find(isIt);
  if (!card) return app.say(`${reason} Next: ${next ?? "clt why"}`, "warning");
  reveal(state, card);
  if (state.column === "review") showPage(state, "review");
}

export async function switchOnOrOff(app: App, { root, name, registered, paused }: Project): Promise<void> {
  await app.call(registered ? (paused ? "agent resume" : "agent pause") : "agent register", {}, root);
  await refresh(app);
  const isIdle =
    app.state.daemon !== "serving" && " No daemon is serving: R runs it now, and `clt agent start` keeps at it.";
  app.say(registered && !paused ? `${name} is OFF. Its running tasks finish.` : `${name} is ON.${isIdle || ""}`);
}

export function pauseHard(app: App, { root, name }: Project): void {
  confirm(app, `Switch ${name} OFF and stop its runs? Switching it ON takes them up again.`, () => {
    const request = app.request("Pausing", "agent pause", { hard: true }, root);
    app.inBackground(
      request.then(({ tasks = [] }) => app.say(`${name} is OFF, with ${counted(tasks.length, "task")} parked.`)),
    );
  });
}

export function askForHours(app: App, project: Project): void {
  const title = `Working hours of ${project.name}, such as "mon-fri 9-17" or "always"`;
  ask(app, title, (hours) => change(app, project, "hours", () => hours.trim() || null), {
    text: project.settings?.hours ?? "",
  });
}

export function unregister(app: App, { root, name }: Project): void {
  confirm(app, `Take ${name} off the list? Its files, settings and history stay.`, async () => {
    await app.call("agent unregister", {}, root);
    await refresh(app);
  });
}

type Settings = NonNullable<Project["settings"]>;

/** `next` gives the setting's new value, or null to follow the person's default again. */
export async function change(
  app: App,
  { root, name, settings, problem }: Project,
  key: string,
  next: (settings: Settings) => string | null | Promise<string | null>,
): Promise<void> {
  if (!settings) throw new Failure("settings", `The settings of ${name} cannot be read.`, problem ?? undefined);
  const value = await next(settings);
  await app.call("agent set", (value === null ? { key, unset: true } : { key, value: [value] }) as never, root);
  await refresh(app);
  app.say(`${name}: ${key} is ${value ?? "your default"}, from its next run on.`);
}

export const nextValues = {
  // Pull requests need more setting up than a key should do by accident.
  git: ({ git }) => after(["off", "commit", "push"], git),
  effort: ({ effort }) => after(effortCycle, effort),
  agent: ({ agent }) => after(["auto", ...agentNames], agent),
  fast: ({ fast }) => (fast ? "off" : "on"),
  review: ({ review }) => (review ? "off" : "on"),
} satisfies Record<string, (settings: Settings) => string>;

export const cycleModel = (app: App, project: Project): Promise<void> =>
  change(app, project, "model", async () => {
    const { providers, defaults } = await look("models list", {}, project);
    const models = providers.flatMap((provider) =>
      provider.enabled ? provider.models.filter(({ enabled }) => enabled) : [],
    );
    if (models.length === 0 && defaults.project === null)
      throw new Failure("empty", "No model is enabled.", "M opens the Models page.");
    return after([null, ...models.map(({ target }) => target)], defaults.project);
  });

/** The task that s, i and c mean in the projects pane: the one whose log or need shows, or else the only one there is. */
export function subjectInPane({ state }: App): Subject {
  const need = selectedNeed(state);
  const meant = state.log?.task ?? need;
  const project = meant ? state.projects?.find(({ root }) => root === meant.root) : selectedProject(state);
  const all = project?.tasks ?? [];
  const active = all.filter(isActive);
  const [task, other] = meant ? all.filter(({ id }) => id === meant.id) : active.length > 0 ? active : all;
  if (other)
    throw new Failure("ambiguous", "Several tasks have begun there.", "Open its board with Enter, and choose one.");
  const { id, title } = task ?? meant ?? {};
  const root = meant?.root ?? project?.root;
  if (!id || !title || !root) throw new Failure("not-found", "No task has begun there.", "R runs the project's board.");
  const phase = task?.phase ?? need?.state ?? "done";
  const waits = (["stopped", "blocked", "review", "done"] as const).find((one) => one === phase);
  return { root, task: { id }, title, state: waits ?? "running", asked: questionOf(root, task) };
}
