/** Starting, stopping and judging runs. These go on in the daemon while the board stays usable. */
import { basename } from "node:path";
import { refOf, type StoredCard } from "../../../actors/operations/board/overview.ts";
import type { TaskRef } from "../../../actors/operations/operation.ts";
import type { Summary } from "../../../actors/operations/runs/orders.ts";
import type { TaskState } from "../../../actors/operations/terms.ts";
import { landsWith } from "../../cards.ts";
import { counted } from "../../wording.ts";
import type { App } from "../app.ts";
import { quoted } from "../views/words.ts";
import { ask, confirm } from "./dialogs.ts";
import { showPage } from "./navigation.ts";
import { questionOf, reply, type Question } from "./threads.ts";

/** A task of any project. */
export interface Subject {
  root: string;
  task: TaskRef;
  title: string;
  state: TaskState;
  asked?: Question;
}

export const subjectOf = ({ state }: App, card: StoredCard): Subject => ({
  root: state.root,
  task: refOf(card),
  title: card.title,
  state: state.overview?.judge(card).state ?? "idle",
  asked: questionOf(state.root, state.overview?.judge(card).started),
});

export function sayHowItStands(app: App, { underWay, obstacle, tasks: [task] }: Summary, started: string): void {
  if (app.state.message) return;
  if (underWay) app.say(started);
  else if (obstacle) app.say(obstacle.reason, "warning");
  else app.say(task ? `${quoted(task)}: ${task.reason}` : "No task is ready.");
}

/** One task, or without one the whole board. A stray key must not set an agent to work, so the first time it asks. */
export function run(app: App, root: string, card?: StoredCard): void {
  const { agreed } = app.state;
  if (!agreed.includes(root)) {
    const question = card ? `Run ${quoted(card)} now?` : `Work through the board of ${basename(root)}?`;
    return confirm(app, question, () => agreed.push(root) && run(app, root, card));
  }
  const started = card ? `Started ${quoted(card)}.` : "Working through the board. It goes on if you quit; X stops it.";
  const request = app.request("Starting", "run", { task: card && refOf(card), detach: true }, root);
  app.inBackground(request.then((result) => "underWay" in result && sayHowItStands(app, result, started)));
}

export function stopAll(app: App, root: string): void {
  confirm(app, "Stop all work in this project? What has been done so far is kept.", () => {
    const request = app.request("Stopping", "stop", {}, root);
    app.inBackground(
      request.then(({ length }) => app.say(length ? `Stopped ${counted(length, "task")}.` : "Nothing was running.")),
    );
  });
}

export function stopOrResume(app: App, subject: Subject): void {
  const { root, task, state } = subject;
  const resume = async (message?: string) =>
    sayHowItStands(
      app,
      await app.request("Resuming", "resume", { task, message }, root),
      `Resumed ${quoted(subject)}.`,
    );
  if (state === "blocked" && subject.asked) return reply(app, subject.asked);
  if (state === "blocked")
    return ask(app, `Resume ${quoted(subject)}, with an answer or advice if you have any`, resume);
  if (state === "stopped") return app.inBackground(resume());
  const request = app.request("Stopping", "stop", { task }, root);
  app.inBackground(request.then(() => app.say(`Stopped ${quoted(subject)}. s resumes it.`)));
}

/** It also restarts a daemon that has died. */
export function retry(app: App, root: string): void {
  const request = app.request("Retrying", "agent retry", {}, root);
  app.inBackground(
    request.then(({ found }) => app.say(found ? "Whatever was waiting is tried now." : "Nothing has run here yet.")),
  );
}

/** In a lane, that also lands the finished tasks beneath it, which its own diff does not show. */
export function approve(app: App, card: StoredCard): void {
  const { overview, status } = app.state;
  const task = overview?.judge(card).started;
  const beneath = landsWith(status, task);
  if (!beneath) return sendApproval(app, card);
  const question = `Land ${quoted(card)} and the ${counted(beneath, "task")} beneath it in the lane ${task?.lane?.name}?`;
  confirm(app, `${question} L on the board shows the whole lane.`, () => sendApproval(app, card));
}

function sendApproval(app: App, card: StoredCard): void {
  showPage(app.state, "board");
  const request = app.request(`Approving ${quoted(card)}`, "approve", { tasks: [refOf(card)] });
  app.inBackground(
    request.then(({ tasks, failed }) => {
      const task = tasks.find(({ id }) => id === card.id) ?? tasks[0];
      app.say(`Approved ${quoted(card)}. ${task?.reason.replace("Approved. ", "") ?? ""}`, failed ? "warning" : "news");
    }),
  );
}

export function revert(app: App, card: StoredCard): void {
  confirm(app, `Take back what ${quoted(card)} changed, and put it in Todo again?`, () => {
    const request = app.request(`Reverting ${quoted(card)}`, "revert", { task: refOf(card) });
    app.inBackground(
      request.then((summary) => {
        if (summary.tasks.every(({ status }) => status === "todo")) app.say(`Reverted ${quoted(card)}.`);
        else sayHowItStands(app, summary, `Reverting ${quoted(card)}.`);
      }),
    );
  });
}

export function reject(app: App, card: StoredCard, startOver: boolean): void {
  ask(
    app,
    startOver ? `Start ${quoted(card)} over: what should be different?` : `Reject ${quoted(card)}: what must change?`,
    async (reason) => {
      await app.request("Rejecting", "reject", { task: refOf(card), reason, startOver });
      showPage(app.state, "board");
      app.say(`Sent ${quoted(card)} back.`);
    },
  );
}
