import type { ActorView } from "../../../actors/inspect/terms.ts";
import { classes } from "../../web/page/parts.ts";
import { clockTime } from "../../wording.ts";
import { indexOf, nameIn, seek, type Command, type State } from "../state.ts";
import { placeOf, sourceOf, toneOf, trimmedNote } from "../wording.ts";
import { tipFor } from "./keys.ts";
import { Icon, useInSight, type Controls } from "./parts.tsx";

interface Props {
  state: State;
  view: ActorView;
  controls: Controls;
}

const shownStep = "shown-step";

export function History({ state, view, controls }: Props) {
  const { steps, positions, moment, trimmed } = view;
  const shown = moment.step?.position ?? Infinity;
  const list = useInSight<HTMLOListElement>(`#${shownStep}`, shown);
  const earlier = positions.indexOf(steps[0]?.position ?? 0);
  const later = positions.length - earlier - steps.length;
  const goTo = (index: number) => () => controls.change((state) => seek(state, index));
  return (
    <section class="pane history">
      <header>
        <h2>Events</h2>
        <span class="quiet">{placeOf(view)}</span>
      </header>
      <ol ref={list} role="listbox" aria-label="Events" aria-activedescendant={shownStep} tabIndex={-1}>
        {earlier > 0 && (
          <li class="row more" role="presentation" onClick={goTo(earlier - 1)}>
            {earlier} earlier
          </li>
        )}
        {earlier <= 0 && trimmed && (
          <li class="empty" role="presentation">
            {trimmedNote}
          </li>
        )}
        {steps.map((step, at) => (
          <li
            key={step.position}
            role="option"
            id={step.position === shown ? shownStep : undefined}
            class={classes("row", step.position > shown && "later")}
            title={sourceOf(step, nameIn(state))}
            aria-selected={step.position === shown}
            onClick={goTo(earlier + at)}
          >
            <time>{clockTime(step.at)}</time>
            <span class={classes("type", toneOf(step))}>{step.type}</span>
            {step.state && step.state !== steps[at - 1]?.state && <span class="standing">→ {step.state}</span>}
          </li>
        ))}
        {earlier >= 0 && later > 0 && (
          <li class="row more" role="presentation" onClick={goTo(earlier + steps.length)}>
            {later} later
          </li>
        )}
      </ol>
    </section>
  );
}

export function Transport({ state, view, controls }: Props) {
  const pressing = (command: Command) => ({
    title: tipFor(command),
    "aria-label": tipFor(command),
    onClick: () => controls.do(command),
  });
  return (
    <div class="transport" role="group" aria-label="History">
      <button {...pressing("first")}>
        <Icon name="first" />
      </button>
      <button {...pressing("back")}>
        <Icon name="back" />
      </button>
      <button {...pressing("replay")} class="replay">
        <Icon name={state.playing ? "pause" : "play"} />
      </button>
      <button {...pressing("forward")}>
        <Icon name="forward" />
      </button>
      <input
        type="range"
        aria-label="Event"
        min={1}
        max={Math.max(view.positions.length, 1)}
        value={indexOf(state) + 1}
        onInput={({ currentTarget: { valueAsNumber } }) => controls.change((state) => seek(state, valueAsNumber - 1))}
      />
      <output>{placeOf(view)}</output>
      <button title={tipFor("now")} aria-pressed={state.at === null} onClick={() => controls.do("now")}>
        {view.actor.status === "ended" ? "End" : "Live"}
      </button>
    </div>
  );
}
