/** The middle of the page: who the actor is, and its statechart. */
import { useMemo } from "preact/hooks";
import type { ActorView, Chart, Moment } from "../../../actors/inspect/terms.ts";
import { classes, useNow } from "../../web/page/parts.ts";
import { lightingOf } from "../lit.ts";
import { problemOf, standing, supervision } from "../wording.ts";
import { layOut } from "./layout.ts";
import { useInSight } from "./parts.tsx";
import { Statechart } from "./statechart.tsx";

export function Heading({ view, past }: { view: ActorView; past: boolean }) {
  const { actor } = view;
  const { text, tone } = standing(actor);
  const problem = problemOf(actor, useNow());
  return (
    <>
      <header class="heading">
        <h1>
          <span class="name">{actor.name}</span> <span class="title">{actor.title}</span>
        </h1>
        {past && <span class="pill warn">looking back</span>}
        <span class={classes("pill", tone)}>{past && actor.status !== "ended" ? `now ${text}` : text}</span>
        <p class="quiet">{[actor.kind, supervision(view)].filter(Boolean).join(" · ")}</p>
      </header>
      {problem && <p class={classes("banner", problem.tone)}>{problem.text}</p>}
    </>
  );
}

export function Canvas({ chart, moment, zoomed }: { chart: Chart; moment: Moment; zoomed: boolean }) {
  // Each answer brings its own copy of the chart, which differs only after an upgrade.
  const layout = useMemo(() => layOut(chart), [JSON.stringify(chart)]);
  const pane = useInSight<HTMLDivElement>(".current", zoomed && moment.state);
  return (
    <div ref={pane} class={classes("canvas", zoomed && "zoomed")} tabIndex={zoomed ? 0 : undefined}>
      <Statechart title={chart.id} layout={layout} lighting={lightingOf(chart, moment)} scale={1.15} />
    </div>
  );
}
