/** Adding tasks and changing what they say. */
import {
  efforts,
  pinned,
  refOf,
  rewording,
  successorIn,
  wordingOf,
} from "../../../actors/operations/board/overview.ts";
import type { StoredCard } from "../../../actors/operations/board/overview.ts";
import { Failure } from "../../../actors/operations/terms.ts";
import type { InputOf, ResultOf } from "../../calls.ts";
import { columnTitles } from "../../wording.ts";
import type { App } from "../app.ts";
import { reveal } from "../columns.ts";
import { selectedCard } from "../state.ts";
import { quoted } from "../views/words.ts";
import { ask, finishInEditor, runEditor } from "./dialogs.ts";
import { after } from "./navigation.ts";

/** The card in the result of an operation that ran in this process. */
export const cardIn = (result: ResultOf<"add" | "note">): StoredCard | undefined =>
  "card" in result ? (result.card as StoredCard) : undefined;

/** What has become of a card while a prompt about it was open. */
const nowOf = ({ state }: App, card: StoredCard): StoredCard | undefined =>
  state.overview ? successorIn(state.overview.board, card) : undefined;

async function add(app: App, text: string, where: Omit<InputOf<"add">, "words">): Promise<StoredCard | undefined> {
  const card = cardIn(await app.call("add", { words: [text], ...where }));
  if (!app.state.message && card) app.say(`Added ${quoted(card)}.`);
  return card;
}

const askForTask: typeof ask = (app, title, submit) =>
  ask(app, title, submit, { tip: "Lines that start with - are acceptance criteria" });

function show(app: App, card: StoredCard | undefined): void {
  app.reread();
  if (card) reveal(app.state, card);
}

/** Above the selected card the selection stays, so that several tasks end up in the order in which they were typed. */
export function newTask(app: App, place: "above" | "end"): void {
  const { state } = app;
  const status = state.column === "review" || state.column === "archived" ? "todo" : state.column;
  const below = place === "above" && status === state.column ? selectedCard(state) : undefined;
  const goal = state.goals.at(-1);
  const title = `New task in ${columnTitles[status]}${below ? `, above ${quoted(below)}` : ""}`;
  askForTask(app, title, async (text) => {
    const neighbour = below && nowOf(app, below);
    const position = neighbour?.status === status ? neighbour.index : undefined;
    const card = await add(app, text, { status, position, parent: goal && refOf(nowOf(app, goal) ?? goal) });
    if (place === "end" || status !== state.column) return show(app, card);
    app.reread();
    if (!below) state.rows[status] = -1;
  });
}

export function newSubtask(app: App, parent: StoredCard): void {
  askForTask(app, `New subtask of ${quoted(parent)}`, async (text) => {
    show(app, await add(app, text, { parent: refOf(nowOf(app, parent) ?? parent) }));
  });
}

/** A save over a change that the person has not seen is refused once. They keep their text, and may then insist. */
export function editTask(app: App, seen: StoredCard): void {
  let card: StoredCard | undefined = seen;
  const save = async (text: string): Promise<void> => {
    if (!card) return show(app, await add(app, text, {}));
    if (text === wordingOf(card)) return;
    app.reread();
    const now = nowOf(app, card);
    // The supervisor moves cards and writes notes, and neither touches what is being edited.
    if (now && wordingOf(now) === wordingOf(card))
      return app.reread(cardIn(await app.call("edit", rewording(now, text))));
    card = now;
    if (now)
      throw new Failure(
        "stale",
        `It was changed meanwhile, to: ${wordingOf(now)}`,
        "\nEnter saves your text over that.",
      );
    throw new Failure("stale", "That task was changed or removed meanwhile.", "Enter adds your text as a new task.");
  };
  ask(app, `Edit ${quoted(seen)}`, save, { text: wordingOf(seen) });
}

/** No operation rewrites a card that cannot be understood, so for that the file itself is opened. */
export async function editInEditor(app: App, card: StoredCard): Promise<void> {
  if (card.error) {
    await runEditor(app, card.entry.file);
    return app.reread();
  }
  editTask(app, card);
  await finishInEditor(app);
}

export function annotate(app: App, card: StoredCard, name: "note" | "block"): void {
  ask(app, name === "note" ? `Note on ${quoted(card)}` : `What does ${quoted(card)} wait for?`, async (text) => {
    app.reread(cardIn(await app.call(name, { task: refOf(nowOf(app, card) ?? card), text })));
  });
}

/** The levels in the order of the key that cycles them. */
export const effortCycle = ["default", ...efforts.filter((effort) => effort !== "default")] as const;

export async function cycleEffort(app: App, card: StoredCard): Promise<void> {
  const effort = after(effortCycle, card.options.effort ?? "default");
  const change = effort === "default" ? { clear: ["effort"] as never } : { effort };
  app.reread(cardIn(await app.call("edit", { task: pinned(card), ...change })));
  app.say(`Thinking: ${effort}.`);
}

export async function undo(app: App): Promise<void> {
  const { undone, tasks } = await app.call("undo", {});
  app.reread(tasks[0] && cardIn(tasks[0]));
  app.say(`Undid ${undone}.`);
}
