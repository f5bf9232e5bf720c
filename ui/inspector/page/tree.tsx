import { useMemo } from "preact/hooks";
import { classes } from "../../web/page/parts.ts";
import { counted } from "../../wording.ts";
import { outline, type Row } from "../outline.ts";
import { filtered, flip, select, type State } from "../state.ts";
import { standing } from "../wording.ts";
import { tipFor } from "./keys.ts";
import { Icon, useInSight, type Controls } from "./parts.tsx";

const selectedRow = "selected-actor";

function TreeRow({ row, selected, controls }: { row: Row; selected: boolean; controls: Controls }) {
  const { actor, rails, open } = row;
  const { text, tone } = standing(actor);
  const fold = (event: Event) => {
    event.stopPropagation();
    controls.change((state) => flip(select(state, actor.id), actor.id));
  };
  const draw = () => (
    <li
      role="treeitem"
      id={selected ? selectedRow : undefined}
      class={classes("row", actor.status)}
      title={[actor.kind, actor.id, actor.problem].filter(Boolean).join("\n")}
      aria-level={rails.length + 1}
      aria-selected={selected}
      aria-expanded={open ?? undefined}
      style={{ "--depth": rails.length }}
      onClick={() => controls.change((state) => select(state, actor.id))}
    >
      <span class="fold" onClick={fold}>
        {open !== null && <Icon name="forward" />}
      </span>
      <span class={classes("dot", tone)} />
      <span class="name">{actor.name}</span>
      <span class="title">{actor.title}</span>
      {actor.restarts > 0 && (
        <span class="restarts" title={counted(actor.restarts, "restart")}>
          ↻{actor.restarts}
        </span>
      )}
      <span class={classes("standing", tone)}>{text}</span>
    </li>
  );
  // An update replaces only the actors that changed, and the other rows are then left alone.
  return useMemo(draw, [actor, rails.length, open, selected]);
}

export function Tree({ state, controls }: { state: State; controls: Controls }) {
  const { actors, selected, flipped, showEnded, filter } = state;
  // Stepping through a history changes none of these, and so costs nothing here however large the tree is.
  const rows = useMemo(
    () =>
      outline(state).map((row) => (
        <TreeRow key={row.actor.id} row={row} selected={row.actor.id === selected} controls={controls} />
      )),
    [actors, selected, flipped, showEnded, filter],
  );
  const list = useInSight<HTMLUListElement>(`#${selectedRow}`, selected);
  const leaveFilter = ({ key }: KeyboardEvent) => {
    if (key === "Escape") controls.change((state) => filtered(state, ""));
    if (key === "Escape" || key === "Enter") list.current?.focus();
  };
  return (
    <section class="pane tree">
      <header>
        <h2>Actors</h2>
        <input
          type="search"
          placeholder="Filter  /"
          aria-label="Filter the actors"
          value={filter}
          onInput={({ currentTarget: { value } }) => controls.change((state) => filtered(state, value))}
          onKeyDown={leaveFilter}
        />
        <button aria-pressed={showEnded} title={tipFor("ended")} onClick={() => controls.do("ended")}>
          Ended
        </button>
      </header>
      <ul ref={list} role="tree" aria-label="Supervision tree" aria-activedescendant={selectedRow} tabIndex={0}>
        {rows}
      </ul>
      {rows.length === 0 && filter !== "" && <p class="empty">No actor matches.</p>}
    </section>
  );
}
