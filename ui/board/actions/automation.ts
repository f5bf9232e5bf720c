/** What the pages of a workflow, the lanes and the schedules do. */
import { refOf, type StoredCard } from "../../../actors/operations/board/overview.ts";
import type { Summary } from "../../../actors/operations/runs/orders.ts";
import { Failure } from "../../../actors/operations/terms.ts";
import { look } from "../../calls.ts";
import { counted } from "../../wording.ts";
import type { App } from "../app.ts";
import { readLanes, readSchedules } from "../loads.ts";
import { selectedLane, type Lane, type Schedule } from "../state.ts";
import { loadLaterPages, type LaterPage } from "../views/later.ts";
import { quoted } from "../views/words.ts";
import { confirm } from "./dialogs.ts";
import { showPage } from "./navigation.ts";
import { sayHowItStands } from "./runs.ts";

export async function showLater({ state }: App, page: LaterPage): Promise<void> {
  await loadLaterPages();
  showPage(state, page);
}

/** With the lane of that name selected, if there is one. */
export async function showLanes(app: App, name?: string): Promise<void> {
  const { state } = app;
  await readLanes(state);
  const row = state.lanes.findIndex((lane) => lane.name === name);
  if (row >= 0) state.listRows.lanes = row;
  await showLater(app, "lanes");
}

export async function showSchedules(app: App): Promise<void> {
  await readSchedules(app.state);
  await showLater(app, "schedules");
}

export function resumeFrom(app: App, card: StoredCard, from: string): void {
  confirm(app, `Begin a new run of ${quoted(card)} at the step ${from}, with its work as it stands?`, () => {
    const request = app.request("Resuming", "resume", { task: refOf(card), from });
    app.inBackground(request.then((result) => sayHowItStands(app, result, `Resumed ${quoted(card)} at ${from}.`)));
  });
}

const finishedIn = (lane: Lane | undefined): string[] =>
  lane?.tasks.flatMap(({ id, stacked, commit }) => (stacked ? `${id} ${commit}` : [])) ?? [];

function sayHowItEnded(app: App, { tasks, obstacle }: Summary, done: string): void {
  const open = tasks.find(({ state }) => state !== "done");
  const cause = open ? `${quoted(open)}: ${open.reason}` : obstacle?.reason;
  app.say(cause ?? done, cause ? "warning" : "news");
}

export function landLane(app: App, lane: Lane): void {
  const { state } = app;
  const [{ name }, seen] = [lane, finishedIn(lane)];
  const land = async (): Promise<void> => {
    await readLanes(state);
    // The operation lands all that is finished, which must be no more than the person agreed to.
    if (selectedLane(state)?.name !== name || finishedIn(selectedLane(state)).join() !== seen.join())
      throw new Failure("not-possible", `The lane ${name} has changed, so nothing was landed.`, "Look at it again.");
    showPage(state, "lanes");
    const request = app.request(`Landing ${name}`, "lane land", { name });
    app.inBackground(request.then((result) => sayHowItEnded(app, result, `Landed the lane ${name}.`)));
  };
  // With nothing finished, the operation says why, or tries an earlier landing again.
  if (seen.length === 0) return app.inBackground(land());
  confirm(app, `Approve and land ${counted(seen.length, "finished task")} of the lane ${name}?`, land);
}

export async function pauseOrResumeLane(app: App, { name, paused }: Lane): Promise<void> {
  await app.call(paused ? "lane resume" : "lane pause", { name });
  await readLanes(app.state);
  app.say(paused ? `The lane ${name} goes on.` : `The lane ${name} is paused. Its running task finishes.`);
}

export function runSchedule(app: App, { name }: Schedule): void {
  confirm(app, `Run the schedule ${name} now?`, () => {
    const request = app.request(`Running ${name}`, "schedule run", { name });
    app.inBackground(request.then((result) => sayHowItEnded(app, result, `The schedule ${name} has run.`)));
  });
}

export function approveSchedule(app: App, { name, schedule }: Schedule): void {
  confirm(app, `Let the schedule ${name} fire by itself, as it is shown?`, async () => {
    const now = (await look("schedule list", {}, app.state)).schedules.find((one) => one.name === name);
    if (JSON.stringify(now?.schedule) !== JSON.stringify(schedule))
      throw new Failure("not-possible", `The schedule ${name} has changed, so it was not approved.`, "Read it again.");
    await app.call("schedule approve", { name });
    await readSchedules(app.state);
    app.say(`Approved the schedule ${name}.`);
  });
}
