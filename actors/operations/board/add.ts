import type { Card, CardOptions } from "../../../machines/rules/task.ts";
import { Failure } from "../../../runtime/errors.ts";
import type { Draft } from "../../board/board.ts";
import { draftParts } from "../../board/compose.ts";
import { prerequisitesOf } from "../../board/words.ts";
import type { Call } from "../operation.ts";
import { optionsIn } from "./card-options.ts";
import type { InputOf } from "./index.ts";
import type { Posted } from "./in-run.ts";
import { asPerson, offsetOf } from "./person.ts";
import type { Shown } from "./task-view.ts";

export async function add(input: InputOf<"add">, call: Call): Promise<Shown | Shown[] | Posted> {
  const { words = [], criteria = [] } = input;
  const options = optionsIn(input);
  const isCommand = options.type === "command";
  const given = input.many
    ? (await import("./many.ts")).readTasks(words.join("\n"), isCommand)
    : [{ text: isCommand ? words.join(" ") : withMetadata(words), criteria: [] }];
  const drafts = given.map((task) => ({ text: task.text, criteria: [...task.criteria, ...criteria], think: true }));

  if (call.run) {
    refuseOptions({
      ...options,
      after: input.after,
      parent: input.parent,
      status: input.status,
      position: input.position,
    });
    const messages = drafts.map(({ text, criteria }) => ({ kind: "add" as const, text, criteria }));
    return (await import("./in-run.ts")).send(call.run, messages);
  }

  const position = input.position === undefined ? undefined : offsetOf(input.position);
  if (position !== undefined && drafts.length > 1) throw new Failure("usage", "--position is for one task at a time.");
  // Bad input is refused before any dependency is given an id for its sake.
  if (input.after) for (const draft of drafts) draftParts({ ...draft, options }, "item");
  let dependencies: Card[] = [];
  const added = await asPerson(call, "add", (edit) => {
    const parent = input.parent && edit.find(input.parent);
    const after = input.after?.map((ref) => edit.find(ref)).map((card) => edit.idOf(card));
    dependencies = after?.flatMap((id) => edit.editor.board.byId(id) ?? []) ?? [];
    const all: CardOptions = { ...options, after: after && [...new Set(after)] };
    const complete = drafts.map((draft): Draft => ({
      ...draft,
      options: all,
      id: call.json ? edit.newId() : undefined,
    }));
    return edit.add(input.status ?? "todo", complete, parent, position).map((card) => edit.shown(card));
  });
  const [code] = isCommand ? [] : drafts.flatMap(({ text }) => prerequisitesOf(text).codes);
  if (code) call.warn?.(`"Dependencies:" is kept as text. To wait for that task, use --after ${code}.`);
  if (added[0] && dependencies.length > 0) {
    const { suggestLane } = await import("../../lanes/suggest.ts");
    const suggestion = suggestLane(call.root, call.env, added[0].card, dependencies);
    if (suggestion !== null) call.warn?.(suggestion);
  }
  return input.many ? added : (added[0] ?? added);
}

/** The original's rule: `clt add Fix the leak BUG` means "Fix the leak (BUG)". */
function withMetadata(words: readonly string[]): string {
  const last = words.at(-1) ?? "";
  const isMetadata = words.length > 1 && (last.includes(",") || (/[A-Z]/.test(last) && !/[a-z"']/.test(last)));
  return (isMetadata ? `${words.slice(0, -1).join(" ")} (${last})` : words.join(" ")).trim();
}

function refuseOptions(options: Record<string, unknown>): void {
  const name = Object.keys(options).find((key) => options[key] !== undefined);
  if (name === undefined) return;
  throw new Failure("denied", `A run may not add a task with --${name}.`, "Give only its text and --criteria.");
}
