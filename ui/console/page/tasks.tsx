/** What a person can do to a task, wherever it shows. */
import type { Place } from "../../../actors/operations/terms.ts";
import { columnTitles, counted, type ColumnName } from "../../wording.ts";
import type { CardView } from "../cards.ts";
import { act, quoted, say, sayHowItEnded, sayHowItStands } from "./acts.ts";
import { confirm, openDialog, openMenu, Prompt, type MenuItem } from "./dialog.tsx";
import { EditTask, NewTask } from "./editor.tsx";
import { go, inspectorHref, routeIn } from "./route.ts";

const endsRun = "That ends its run, and keeps its work.";

async function run(project: string, card: CardView): Promise<void> {
  const result = await act(project, "run", { task: card.ref, detach: true });
  if ("underWay" in result) sayHowItStands(result, `Started ${quoted(card)}.`);
}

const stop = (project: string, card: CardView) =>
  act(project, "stop", { task: card.ref }).then(() => say(`Stopped ${quoted(card)}.`));

export function resume(project: string, card: Pick<CardView, "ref" | "title" | "state">): Promise<void> | void {
  const send = async (message?: string) =>
    sayHowItStands(await act(project, "resume", { task: card.ref, message }), `Resumed ${quoted(card)}.`);
  if (card.state !== "blocked") return send();
  const label = "An answer or advice, if you have any";
  openDialog(<Prompt title={`Resume ${quoted(card)}`} label={label} verb="Resume" optional does={send} />);
}

/** The ways of starting or stopping that are worth offering. The operations have the last word. */
export function controlsOf(project: string, card: CardView): (MenuItem & { icon: "play" | "stop" })[] {
  const { state, started, status } = card;
  const again = (title: string) => ({ title, icon: "play" as const, does: () => resume(project, card) });
  const halt = { title: "Stop", icon: "stop" as const, does: () => stop(project, card) };
  if (card.error !== null || (started?.question && state === "blocked") || state === "review" || state === "done")
    return [];
  if (state === "blocked" || state === "stopped") return [again("Resume")];
  if (started) return started.until === null ? [halt] : [again("Try now"), halt];
  return status === "backlog" ? [] : [{ title: "Run", icon: "play", does: () => run(project, card) }];
}

/** Review is reached only by a run, and left for Done only by approving. A slip must not end a run. */
export function moveTo(project: string, card: CardView, to: ColumnName, position?: number): Promise<void> | void {
  if (to === "review") return say("A task comes to Review when its run ends.");
  if (to === card.status) return;
  if (to === "done" && card.state === "review" && card.hasRun) return go({ view: "task", project, task: card.key });
  const move = async (place: Place): Promise<void> => {
    await act(project, "status", { task: card.ref, to: place, position });
    say(`Moved ${quoted(card)} to ${columnTitles[place]}.`, "news", project);
  };
  if (!card.hasRun) return move(to);
  confirm(`Move ${quoted(card)} to ${columnTitles[to]}?`, endsRun, { label: "Move", does: () => move(to) });
}

export function remove(project: string, card: CardView): Promise<void> | void {
  const send = async (): Promise<void> => {
    const deleted = await act(project, "delete", { task: card.ref });
    if (routeIn(location.hash).view === "task") go({ view: "board", project });
    say(`Deleted ${quoted(card)}.`, "news", "released" in deleted ? undefined : project);
  };
  const losses = [card.subtasks && `It has ${counted(card.subtasks.all, "subtask")}.`, card.hasRun && endsRun].filter(
    Boolean,
  );
  if (losses.length === 0) return send();
  confirm(`Delete ${quoted(card)}?`, losses.join(" "), { label: "Delete", danger: true, does: send });
}

function annotate(project: string, card: CardView, name: "note" | "block"): void {
  const [verb, label] = name === "note" ? ["Add a note to", "Note"] : ["Block", "What it waits for"];
  const send = (text: string) => act(project, name, { task: card.ref, text });
  openDialog(<Prompt title={`${verb} ${quoted(card)}`} label={label} verb="Save" does={send} />);
}

function revert(project: string, card: CardView): void {
  confirm(`Revert ${quoted(card)}?`, "Its change is taken back, and its card goes to Todo.", {
    label: "Revert",
    danger: true,
    async does() {
      const summary = await act(project, "revert", { task: card.ref });
      // Once it is reverted, its card is in Todo, and that is no news.
      const tasks = summary.tasks.filter(({ status }) => status !== "todo");
      sayHowItEnded(summary.failed ? summary : { ...summary, tasks }, `Reverted ${quoted(card)}.`);
    },
  });
}

export const edit = (project: string, card: CardView): void =>
  openDialog(<EditTask project={project} name={card.key} />);

/** `order` holds the ways to move it within its column, where that shows. */
export function showTaskMenu(project: string, card: CardView, order: (MenuItem | undefined)[] = []): void {
  const { id, state, status, started } = card;
  const places = (["backlog", "todo", "doing", "done", "archived"] as const).filter((place) => place !== status);
  openMenu(card.title, {
    Task:
      card.error !== null
        ? []
        : [
            { title: "Edit", does: () => edit(project, card) },
            ...controlsOf(project, card),
            { title: "Add subtask", does: () => openDialog(<NewTask project={project} parent={card} />) },
            { title: "Add note", does: () => annotate(project, card, "note") },
            state !== "done" && state !== "blocked" && { title: "Block", does: () => annotate(project, card, "block") },
            started && { title: "Inspect", does: () => location.assign(inspectorHref(started.id)) },
          ],
    Order: order,
    "Move to": places.map((place) => ({ title: columnTitles[place], does: () => moveTo(project, card, place) })),
    Remove: [
      { title: "Delete", danger: true, does: () => remove(project, card) },
      state === "done" && id !== null && { title: "Revert", danger: true, does: () => revert(project, card) },
    ],
  });
}
