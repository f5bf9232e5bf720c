/** The keys of the board itself, and of the pages about one of its tasks. */
import { isStacked, laneOf } from "../../../actors/operations/workflows/terms.ts";
import { fieldOf } from "../../terminal/field.ts";
import { showLanes, showLater, showSchedules } from "../actions/automation.ts";
import { attach, openConsole } from "../actions/handover.ts";
import { moveBeside, moveTo, remove, reorderToRow } from "../actions/moving.ts";
import * as go from "../actions/navigation.ts";
import { approve, reject, retry, revert, run, stopAll, stopOrResume, subjectOf } from "../actions/runs.ts";
import { reply } from "../actions/threads.ts";
import { annotate, cycleEffort, editInEditor, editTask, newSubtask, newTask, undo } from "../actions/writing.ts";
import type { App } from "../app.ts";
import { selectedCard, selectedReadiness, type State } from "../state.ts";
import { isDaemonMissed } from "../views/words.ts";
import { cardKey, distanceOf, key, movingKeys, on, stateIs, type Keys } from "./binding.ts";

/** A lane's finished task can be judged before the rest of its lane is through. */
function inReview(state: State): boolean {
  const { state: now, started } = selectedReadiness(state) ?? {};
  return now === "review" || (now !== "done" && started !== undefined && isStacked(started));
}

const isAsking = (state: State): boolean => selectedReadiness(state)?.started?.question !== undefined;

const answerKey = cardKey(
  ["ENTER"],
  "On a task that has asked a question: answer it",
  (app, card) => {
    const { asked } = subjectOf(app, card);
    if (asked) reply(app, asked);
  },
  { when: isAsking, hint: "answer" },
);

const isGoal = (state: State): boolean => selectedCard(state)?.nested != null;
const isArchive = (state: State): boolean => state.column === "archived";
const hasStarted = (state: State): boolean => selectedReadiness(state)?.started !== undefined;

const hasSession = (state: State): boolean =>
  !!(selectedCard(state)?.session ?? selectedReadiness(state)?.started?.session);

function selectedCardLane(state: State): string | undefined {
  const card = selectedCard(state);
  return card && (selectedReadiness(state)?.started?.lane?.name ?? laneOf(card));
}

type Card = NonNullable<ReturnType<typeof selectedCard>>;

const upOrDown = (app: App, card: Card, pressed: string) =>
  reorderToRow(app, card, app.state.rows[app.state.column] + distanceOf(pressed, 0));
const leftOrRight = (app: App, card: Card, pressed: string) =>
  moveBeside(app, card, distanceOf(pressed, 0) < 0 ? -1 : 1);
const edit = (app: App, card: Card) => (card.error ? editInEditor(app, card) : editTask(app, card));

export const reorganizeKeys: Keys = {
  title: "Reorganize mode",
  active: (state) => on("board")(state) && state.isReorganizing,
  bindings: [
    cardKey(["UP", "DOWN", "k", "j"], "Move the task up or down", upOrDown, { hint: "position" }),
    cardKey(["LEFT", "RIGHT"], "Move the task to the next column", leftOrRight, { hint: "column" }),
    key(["ESCAPE", "r", "m"], "Leave the mode", ({ state }) => (state.isReorganizing = false), { hint: "done" }),
  ],
};

export const reviewKeys: Keys = {
  title: "Review",
  active: on("review"),
  bindings: [
    cardKey(["y"], "Approve", approve, { when: inReview, hint: "approve" }),
    cardKey(["n"], "Reject with a comment; the agent goes on from its work", (app, card) => reject(app, card, false), {
      when: inReview,
      hint: "reject",
    }),
    cardKey(["N"], "Reject, and start over in a new session", (app, card) => reject(app, card, true), {
      when: inReview,
      hint: "start over",
    }),
  ],
};

export const diffKeys: Keys = {
  title: "Diffs",
  active: on("review", "lane"),
  bindings: [
    key(
      ["]", "["],
      "To the next or the last file",
      ({ state }, pressed) => go.jumpToFile(state, pressed === "]" ? 1 : -1),
      { hint: "next file" },
    ),
    key(["LEFT", "RIGHT"], "Scroll long lines sideways", ({ state }, pressed) =>
      go.scroll(state, "across", 20 * distanceOf(pressed, 0)),
    ),
    key(["SHIFT_UP", "SHIFT_DOWN"], "Scroll the report beside the diff", ({ state }, pressed) =>
      go.scroll(state, "summary", 3 * distanceOf(pressed, 0)),
    ),
  ],
};

export const readingKeys: Keys = {
  title: "Review and details",
  active: on("review", "details", "lane"),
  bindings: [
    { ...answerKey, when: (state) => on("details")(state) && isAsking(state) },
    cardKey(["e"], "Edit the task", edit, { when: on("details"), hint: "edit" }),
    ...movingKeys("Scroll", 1, (state, by) => go.scroll(state, "page", by)),
    key(["ESCAPE", "q", "BACKSPACE", "v", "d"], "Back to the board", ({ state }) => go.showPage(state, "board"), {
      when: on("review", "details"),
      hint: "back",
    }),
  ],
};

/** The worker says so in its account of such a step. */
const hasTerminal = (state: State): boolean => selectedReadiness(state)?.reason.includes("`clt attach` joins") ?? false;

export const attachHint = (state: State): string | false =>
  stateIs("running")(state) && (hasTerminal(state) ? "join" : hasSession(state) && "take over");

export function stopHint(state: State): string | false {
  if (stateIs("stopped", "blocked")(state)) return !isAsking(state) && "resume";
  return hasStarted(state) && !inReview(state) && "stop";
}

export const runKeys: Keys = {
  title: "Runs",
  active: (state) => on("board")(state) && !state.isReorganizing,
  bindings: [
    key(["R"], "If the daemon has died with work under way, restart it", (app) => retry(app, app.state.root), {
      when: isDaemonMissed,
      hint: "restart the daemon",
    }),
    answerKey,
    cardKey(
      ["ENTER"],
      "On a task in Review: its diff, report and checks",
      ({ state }) => go.showPage(state, "review"),
      { when: inReview, hint: "review" },
    ),
    cardKey(
      ["s", "S"],
      "Stop the task and keep its work; resume or answer one that is stopped or blocked",
      (app, card) => stopOrResume(app, subjectOf(app, card)),
      { hint: stopHint },
    ),
    cardKey(
      ["i"],
      "Take its session over, or join its step's terminal; it goes on by itself when you leave",
      (app, card) => attach(app, subjectOf(app, card), false),
      { hint: attachHint },
    ),
    cardKey(
      ["c"],
      "Talk in its session. One that was not running stays as it is",
      (app, card) => attach(app, subjectOf(app, card), true),
      { when: hasSession },
    ),
    cardKey(["c"], "On a task with no session: a fresh agent, with its settings", (app, card) =>
      openConsole(app, app.state.root, subjectOf(app, card)),
    ),
    key(["C"], "A fresh agent in the project", (app) => openConsole(app, app.state.root)),
    key(["l"], "Show the task's log, which then follows the selection", ({ state }) => go.toggleLog(state), {
      hint: (state) => selectedCard(state)?.id != null && !stateIs("ready", "idle")(state) && "log",
    }),
    cardKey(["d"], "Show the task's diff, report and checks", ({ state }) => go.showPage(state, "review"), {
      hint: (state) => state.receipt !== null && !inReview(state) && "diff",
    }),
    cardKey(["U"], "Revert the task: take back what it changed", revert),
    cardKey(["g"], "Show the graph of its workflow, and resume it from a step", (app) => showLater(app, "workflow"), {
      hint: (state) =>
        (selectedReadiness(state)?.started?.workflow ?? selectedCard(state)?.options.workflow) !== undefined && "graph",
    }),
    key(["L"], "The lanes: diff, land or pause one", (app) => showLanes(app, selectedCardLane(app.state)), {
      hint: (state) => selectedCardLane(state) !== undefined && "lanes",
    }),
    key(["T"], "The schedules: run or approve one", showSchedules),
    cardKey(["x"], "Run this task now", (app, card) => run(app, app.state.root, card), {
      hint: (state) => stateIs("ready")(state) && "run",
    }),
    key(["R"], "Work through the whole board, as `clt run --detach` does", (app) => run(app, app.state.root), {
      hint: (state) => stateIs("ready")(state) && !state.status.working && "run all",
    }),
    key(["X"], "Stop all work in the project", (app) => stopAll(app, app.state.root)),
  ],
};

export const taskKeys: Keys = {
  title: "Tasks",
  active: (state) => on("board")(state) && state.overview !== null,
  bindings: [
    cardKey(["ENTER"], "On a task with subtasks: open their board", ({ state }) => go.enterGoal(state), {
      when: isGoal,
      hint: "open",
    }),
    key(["BACKSPACE"], "Back to the parent board", ({ state }) => go.leaveGoal(state), {
      hint: (state) => state.goals.length > 0 && "up",
    }),
    cardKey(["a"], "In the archive: put the task back in Todo", (app, card) => moveTo(app, card, "todo"), {
      when: isArchive,
      hint: "restore",
    }),
    key([" "], "New task, above the selected one; at the end if none is selected", (app) => newTask(app, "above"), {
      hint: (state) => !isArchive(state) && "new",
    }),
    key(["o"], "New task at the end of the column", (app) => newTask(app, "end")),
    cardKey(["e", "ENTER"], "Edit the task's text and criteria", edit, { hint: "edit" }),
    key(["ENTER"], "With no task selected: new task", (app) => newTask(app, "above")),
    cardKey(["E"], "Edit it in $EDITOR", editInEditor),
    cardKey(["n", "+"], "New subtask", newSubtask),
    cardKey(["N"], "Add a dated note", (app, card) => annotate(app, card, "note")),
    cardKey(["w"], "Block it, and say what it waits for", (app, card) => annotate(app, card, "block")),
    cardKey(["t"], "Cycle how hard the model thinks about it", cycleEffort),
    cardKey(["v"], "Show all its details", ({ state }) => go.showPage(state, "details")),
    cardKey(
      ["r", "m"],
      "Reorganize mode, in which the arrow keys move the task",
      ({ state }) => (state.isReorganizing = true),
      { when: (state) => !isArchive(state), hint: "move" },
    ),
    cardKey(["SHIFT_UP", "SHIFT_DOWN", "CTRL_P", "CTRL_N"], "Move it up or down", upOrDown, {
      label: "Shift-↑↓ Ctrl-P/N",
    }),
    cardKey(["SHIFT_LEFT", "SHIFT_RIGHT"], "Move it to the next column", leftOrRight),
    cardKey(
      [..."456789"],
      "Move it to that position in its column",
      (app, card, digit) => reorderToRow(app, card, Number(digit) - 1),
      { label: "4 to 9" },
    ),
    cardKey(["b"], "Move it to Backlog", (app, card) => moveTo(app, card, "backlog")),
    cardKey(["a"], "Archive it", (app, card) => moveTo(app, card, "archived")),
    cardKey(["DELETE"], "Delete it", remove),
    key(["u"], "Undo the last change", undo),
  ],
};

const numbered = ["backlog", "todo", "doing", "done"] as const;

export const viewKeys: Keys = {
  title: "Getting around",
  active: on("board"),
  bindings: [
    ...movingKeys("Select a task", 0.25, go.selectRow),
    key(["LEFT", "RIGHT"], "Select a column", (app, pressed) => go.focusBeside(app, distanceOf(pressed, 0))),
    key([..."0123"], "Go to Backlog, Todo, Doing or Done", ({ state }, digit) =>
      go.focusColumn(state, numbered[Number(digit)] ?? "todo"),
    ),
    key(["B"], "Show or hide Backlog", ({ state }) => go.toggleBacklog(state)),
    key(["A"], "Show or leave the archive", ({ state }) => go.toggleArchive(state), {
      hint: (state) => isArchive(state) && "board",
    }),
    key(
      ["/"],
      "Search the text, ids and lanes",
      ({ state }) => (state.dialog = { kind: "search", field: fieldOf(state.query) }),
      { hint: "search" },
    ),
    key(["f"], "Filter: needs me, running, ready, waiting", ({ state }) => go.cycleFilter(state)),
    key(["ESCAPE"], "Clear the search and the filter, or else the selection", ({ state }) => go.backOut(state), {
      hint: (state) => (state.query !== "" || state.filter !== null) && "show all",
    }),
  ],
};
