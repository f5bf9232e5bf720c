/** One card of a column. */
import { classes } from "../../web/page/parts.ts";
import { costOf } from "../../wording.ts";
import type { CardView } from "../cards.ts";
import { lookOf, Mark } from "./icons.tsx";
import { live } from "./live.ts";
import { Action, Elapsed } from "./parts.tsx";
import { href, taskHref } from "./route.ts";

export const stateOf = ({ error, started, state }: CardView): string =>
  error !== null ? "blocked" : started?.question ? "question" : state;

interface Props {
  project: string;
  card: CardView;
  /** Tab reaches one card of each column, and the arrows the rest. */
  isStop: boolean;
  /** Where a card that is dragged would go. */
  drop?: "before" | "after";
  onMenu: () => void;
}

export function Card({ project, card, isStop, drop, onMenu }: Props) {
  const { key, title, state, started, subtasks, lane, type, caveat, error } = card;
  const isRunning = started?.phase === "running";
  const word =
    error !== null ? "cannot be read" : !["ready", "idle", "done", "running"].includes(card.word) && card.word;
  const action = isRunning && !started.question && (live.actions[project]?.[started.id] ?? started.reason);
  const tabIndex = isStop ? 0 : -1;
  return (
    <li class={classes("card", `is-${lookOf(stateOf(card))}`, drop && `drop-${drop}`)} draggable>
      <Mark state={stateOf(card)} />
      <div class="what">
        <a href={taskHref(project, key)} tabIndex={tabIndex} draggable={false}>
          {title || "(no text)"}
        </a>
        {started?.question && <p class="line quiet">{started.question.text}</p>}
        {action && <code class="line quiet">{action}</code>}
        <p class="meta">
          {word && <span class="word">{word}</span>}
          {caveat && <span class="warn">{caveat}</span>}
          {isRunning && started.startedAt !== undefined && <Elapsed since={started.startedAt} />}
          {started?.spent && <span>{costOf(started.spent)}</span>}
          {state !== "done" && started?.workflow && <span class="tag">{started.workflow.step}</span>}
          {state !== "done" && lane !== null && <span class="tag">#{lane}</span>}
          {type !== "agent" && <span class="tag">{type}</span>}
          {subtasks && (
            <a class="tag" href={href({ view: "board", project, goal: key })} tabIndex={tabIndex} draggable={false}>
              {subtasks.done}/{subtasks.all} subtasks{subtasks.waiting > 0 && `, ${subtasks.waiting} for you`}
            </a>
          )}
        </p>
      </div>
      <Action icon="more" tone="plain" label={`Actions for ${title}`} tabIndex={tabIndex} does={onMenu} />
    </li>
  );
}
