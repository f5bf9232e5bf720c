import type { threadOperations } from "../../../actors/operations/threads/index.ts";
import type { Listed } from "../../../actors/operations/threads/show.ts";
import { shellWord } from "../../../actors/operations/terms.ts";
import { timeOf } from "../../wording.ts";
import { style, type Text, type ViewContext, type Views } from "../view.ts";
import { nextLine, ordered } from "./progress.ts";

const { bold, dim, cyan, magenta } = style;

const isOpen = ({ state }: Listed): boolean => state === "asking" || state === "parked";
const indented = (text: string): string => text.replace(/^/gm, "  ");
const choices = (options: readonly string[] = []): Text => options.length > 0 && cyan(`  ${options.join(" / ")}`);

const heading = (one: Listed, here: string): Text => [
  [bold(one.thread), " ", (isOpen(one) ? magenta : dim)(one.state), "  ", one.title.slice(0, 200)],
  one.root !== here && dim(`  ${one.root}`),
];

const howToReply = (threads: Listed[], here: string): Text => {
  const [first] = threads.filter(isOpen);
  return (
    first &&
    nextLine(
      `clt ${first.root === here ? "" : `-C ${shellWord(first.root)} `}threads reply ${first.thread} "your answer"`,
    )
  );
};

/** A script that captures it gets the very bytes. */
const exactly = (text: string, { screen }: ViewContext<unknown>): Text[] => (screen.raw(`${text}\n`), []);

export const views: Views<typeof threadOperations> = {
  ask: { bare: true, lines: ({ reply }, context) => exactly(reply, context) },
  "threads list": {
    lines: (threads, { root, input }) => [
      ...threads.flatMap((one) => [heading(one, root), indented(one.question), choices(one.options)]),
      threads.length === 0
        ? `No question waits for you${input.all ? "." : " in this project. --all looks in every one."}`
        : howToReply(threads, root),
    ],
  },
  "threads show": {
    lines: (thread, { root }) => [
      [heading(thread, root), dim(`  run ${thread.run}, step ${thread.step}`)],
      ...thread.posts.flatMap(({ from, text, at, options }) => [
        dim(`${from === "run" ? "It asked" : "You replied"} at ${timeOf(at)}:`),
        indented(text),
        choices(options),
      ]),
      howToReply([thread], root),
    ],
  },
  "threads reply": ordered,
  "kv get": { bare: true, lines: ({ value }, context) => exactly(value, context) },
  "kv set": { bare: true, lines: () => [] },
  "kv keys": { bare: true, lines: (keys) => keys },
};
