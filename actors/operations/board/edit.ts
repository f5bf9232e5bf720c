import { Failure } from "../../../runtime/errors.ts";
import type { Change } from "../../board/board.ts";
import { changedParts } from "../../board/compose.ts";
import type { Call } from "../operation.ts";
import { optionsIn } from "./card-options.ts";
import type { InputOf } from "./index.ts";
import { asPerson } from "./person.ts";
import type { Shown } from "./task-view.ts";

export function edit(input: InputOf<"edit">, call: Call): Promise<Shown> {
  const cleared = [input.clear ?? []].flat();
  const options: NonNullable<Change["options"]> = optionsIn(input);
  for (const key of cleared) {
    if (key in input) throw new Failure("usage", `--${key} and --clear ${key} cannot be used together.`);
    if (key !== "criteria") Object.assign(options, { [key]: null });
  }
  const criteria = cleared.includes("criteria") ? [] : input.criteria;
  if (input.text === undefined && !criteria && !input.after && Object.keys(options).length === 0) {
    throw new Failure("usage", "There is nothing to change.", "Give the new text or an option; see clt edit --help.");
  }

  return asPerson(call, "edit", (edit) => {
    const card = edit.find(input.task);
    if (input.expect !== undefined && input.expect !== card.revision) {
      const message = `"${card.title}" is at revision ${card.revision}, not ${input.expect}.`;
      throw new Failure("stale", message, "It has changed. Look at it with clt show, then edit it again.");
    }
    const isCommand = (options.type === undefined ? card.options.type : options.type) === "command";
    const change = { text: isCommand ? input.text : input.text?.trim(), criteria, options };
    const others = input.after?.map((ref) => edit.find(ref));
    if (!others) return edit.shown(edit.change(card, change));

    if (others.includes(card)) throw new Failure("usage", "A task cannot come after itself.");
    // Bad input is refused before any dependency is given an id for its sake.
    changedParts(card, change, card.entry.form);
    const after = [...new Set(others.map((other) => edit.idOf(other)))];
    return edit.shown(edit.change(card, { ...change, options: { ...options, after } }));
  });
}
