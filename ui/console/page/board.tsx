/** A board's columns: side by side, or on a narrow screen one at a time. */
import { useState } from "preact/hooks";
import { classes } from "../../web/page/parts.ts";
import { columnTitles, thousands, type ColumnName } from "../../wording.ts";
import type { ProjectEntry } from "../terms.ts";
import { undo } from "./acts.ts";
import { Card } from "./card.tsx";
import { openDialog } from "./dialog.tsx";
import { NewTask } from "./editor.tsx";
import { useKept } from "./kept.ts";
import { useMoving, type Column } from "./moving.tsx";
import { Action, Choice, Crumbs, Pending, useMedia } from "./parts.tsx";
import { useRead } from "./read.ts";
import { href, taskHref } from "./route.ts";

const cardsAtFirst = 30;
const cardsMore = 100;

/** Cards of the same text are told apart by their turn. */
function keysOf({ cards }: Column): string[] {
  const seen = new Map<string, number>();
  return cards.map(({ mark }) => `${mark} ${seen.set(mark, (seen.get(mark) ?? 0) + 1).get(mark)}`);
}

export function Board({ project, goal, archive }: { project: ProjectEntry; goal?: string; archive?: true }) {
  const { key } = project;
  const isNarrow = useMedia("(max-width: 760px)");
  const [search, setSearch] = useState("");
  const [showsBacklog, setShowsBacklog] = useKept("backlog");
  const [lastPicked, pick] = useKept(`column ${key}`);
  const [more, setMore] = useState<Partial<Record<ColumnName, number>>>({});
  const names: ColumnName[] = archive
    ? ["archived"]
    : [...(isNarrow || showsBacklog || search ? (["backlog"] as const) : []), "todo", "doing", "review", "done"];
  const picked = names.find((name) => name === lastPicked) ?? (archive ? "archived" : "todo");
  const limits = Object.fromEntries(names.map((name) => [name, more[name] ?? cardsAtFirst]));
  const reading = useRead("console.board", { goal, search, limits }, { project: key, subject: goal ?? "" });
  const { columns: all = [], goals = [] } = reading.data ?? {};
  const columns = all.filter(({ name }) => names.includes(name));
  const { handlers, stops, target, showMenu } = useMoving(key, columns, pick);
  const parent = goals.at(-1);
  const add = (status: "todo" | "backlog") =>
    openDialog(<NewTask project={key} status={status} parent={parent} onAdded={() => pick(status)} />);

  function columnOf(column: Column) {
    const { name, count, cards } = column;
    const [keys, stop] = [keysOf(column), Math.min(stops[name] ?? 0, cards.length - 1)];
    return (
      <section
        key={name}
        data-name={name}
        aria-label={columnTitles[name]}
        class={classes("column", name === picked && "picked", target?.name === name && "target")}
      >
        <header>
          <h2>{columnTitles[name]}</h2>
          <span class="quiet grow">{thousands(count)}</span>
          {(name === "todo" || name === "backlog") && (
            <Action icon="plus" tone="plain" label={`Add to ${columnTitles[name]}`} does={() => add(name)} />
          )}
        </header>
        <div class="cards">
          <ol>
            {cards.map((card, row) => (
              <Card
                key={keys[row]}
                project={key}
                card={card}
                isStop={row === stop}
                drop={target?.name === name && target.row === row ? target.side : undefined}
                onMenu={() => showMenu(column, row)}
              />
            ))}
          </ol>
          {count === 0 && <p class="none">{search ? "No match" : "No tasks"}</p>}
          {count > cards.length && (
            <Action does={() => setMore({ ...more, [name]: cards.length + cardsMore })}>
              Show more of {thousands(count - cards.length)}
            </Action>
          )}
        </div>
      </section>
    );
  }

  return (
    <>
      {parent && (
        <div class="goal">
          <Crumbs
            links={[{ title: project.name, key: undefined }, ...goals.slice(0, -1)].map((one) => ({
              title: one.title,
              href: href({ view: "board", project: key, goal: one.key }),
            }))}
          />
          <a href={taskHref(key, parent.key)}>{parent.title}</a>
        </div>
      )}
      <div class="toolbar">
        <input
          type="search"
          aria-label="Search tasks"
          aria-keyshortcuts="/"
          placeholder="Search"
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
        {!archive && !isNarrow && (
          <button
            type="button"
            aria-pressed={!!showsBacklog}
            onClick={() => setShowsBacklog(showsBacklog ? "" : "shown")}
          >
            Backlog <span class="quiet">{thousands(all.find(({ name }) => name === "backlog")?.count ?? 0)}</span>
          </button>
        )}
        {!isNarrow && <span class="grow" />}
        {!isNarrow && (
          <Action tone="plain" shortcut="u" does={() => undo(key)}>
            Undo
          </Action>
        )}
        {!archive && (
          <Action
            icon="plus"
            tone="primary"
            shortcut="n"
            does={() => add(isNarrow && picked === "backlog" ? picked : "todo")}
          >
            {parent ? "New subtask" : "New task"}
          </Action>
        )}
      </div>
      {isNarrow && columns.length > 1 && (
        <Choice
          label="Column"
          value={picked}
          onPick={pick}
          options={columns.map(
            ({ name, count }) =>
              [
                name,
                <>
                  {columnTitles[name]} <small>{thousands(count)}</small>
                </>,
              ] as const,
          )}
        />
      )}
      <Pending reading={reading} />
      <div class="board" {...handlers}>
        {columns.map(columnOf)}
      </div>
    </>
  );
}
