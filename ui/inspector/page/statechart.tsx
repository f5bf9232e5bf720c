/** A statechart as SVG, for the page and for the docs. */
import type { ComponentChildren } from "preact";
import { classes } from "../../web/page/parts.ts";
import type { Lighting } from "../lit.ts";
import {
  curveThrough,
  labelOf,
  metrics,
  returnMark,
  type Layout,
  type PlacedState,
  type PlacedTransition,
} from "./layout.ts";

function StateBox({ placed, lighting }: { placed: PlacedState; lighting: Lighting }) {
  const { state, lines, x, y, width, height } = placed;
  const lit = state.name === "" ? null : lighting.state(state.name);
  const isTaken = ({ event, returns }: PlacedState["lines"][number]) =>
    (returns ? lighting.transition(returns) : event !== undefined) &&
    (event === undefined || lighting.handled(state.name, event));
  const radius = state.type === "choice" ? Math.min(height / 2, 16) : 7;
  return (
    <g class={classes("node", state.name === "" ? "any" : state.type, lit)} transform={`translate(${x} ${y})`}>
      {lit === "current" && <rect class="halo" x={-5} y={-5} width={width + 10} height={height + 10} rx={radius + 5} />}
      <rect class="box" width={width} height={height} rx={radius} />
      {state.type === "final" && <rect class="ring" x={3} y={3} width={width - 6} height={height - 6} rx={4} />}
      <text class="name" x={width / 2} y={21}>
        {labelOf(state)}
      </text>
      {lines.length > 0 && <path class="rule" d={`M0 ${metrics.head - 1}H${width}`} />}
      {lines.map((line, at) => (
        <text
          class={classes("line", isTaken(line) && "taken")}
          x={metrics.pad}
          y={metrics.head + (at + 1) * metrics.line - 1}
        >
          {line.text}
        </text>
      ))}
    </g>
  );
}

function Arrow({ placed: { transition, points }, taken }: { placed: PlacedTransition; taken: boolean }) {
  const automatic = transition.events.length === 0 && !transition.initial;
  return (
    <path
      class={classes("arrow", automatic && "automatic", taken && "taken")}
      d={curveThrough(points)}
      marker-end={`url(#${taken ? "tip-taken" : "tip"})`}
    />
  );
}

function Label({ placed: { transition, label }, taken }: { placed: PlacedTransition; taken: boolean }) {
  if (!label) return null;
  return (
    <g class={classes("label", taken && "taken")} transform={`translate(${label.x} ${label.y})`}>
      {transition.events.map((event, at) => (
        <text x={label.width / 2} y={(at + 1) * (metrics.line - 1) - 3}>
          {event}
        </text>
      ))}
    </g>
  );
}

const Tip = ({ id }: { id: string }) => (
  <marker
    id={id}
    class={id}
    markerUnits="userSpaceOnUse"
    markerWidth={9}
    markerHeight={9}
    refX={8}
    refY={4.5}
    orient="auto"
  >
    <path d="M0 .5L9 4.5L0 8.5L2 4.5Z" />
  </marker>
);

interface Props {
  title: string;
  layout: Layout;
  lighting: Lighting;
  scale?: number;
  children?: ComponentChildren;
}

export function Statechart({ title, layout, lighting, scale = 1, children }: Props) {
  const { width, height, chips, origin, start, hub, states, transitions } = layout;
  const arrows = transitions.map((placed) => ({ placed, taken: lighting.transition(placed.transition) }));
  const current = states.filter(({ state }) => state.name !== "" && lighting.state(state.name) === "current");
  return (
    <svg
      xmlns="http://www.w3.org/2000/svg"
      class="statechart"
      viewBox={`0 0 ${width} ${height}`}
      width={width * scale}
      height={height * scale}
      role="img"
      aria-label={[`Statechart of the ${title}`, ...current.map(({ state }) => state.name)].join(", in ")}
    >
      {children}
      <Tip id="tip" />
      <Tip id="tip-taken" />
      <rect class="frame" x={0.5} y={0.5} width={width - 1} height={height - 1} rx={12} />
      <text class="title" x={metrics.margin} y={27}>
        {title}
        {chips.length > 0 && <tspan dx={10}>takes these in any state</tspan>}
      </text>
      {chips.map(({ event, x, y, width, height }) => (
        <g class={classes("chip", lighting.handled("", event) && "taken")} transform={`translate(${x} ${y})`}>
          <rect width={width} height={height} rx={5} />
          <text x={width / 2} y={14}>
            {event}
          </text>
        </g>
      ))}
      {hub !== null && (
        <text class="legend" x={width - metrics.margin} y={27}>
          {returnMark} goes back to {hub}
        </text>
      )}
      {start && <path class="rule" d={`M1 ${origin.y - metrics.margin}H${width - 1}`} />}
      <g transform={`translate(${origin.x} ${origin.y})`}>
        {start && <circle class="start" cx={start.x} cy={start.y} r={6} />}
        {arrows
          .toSorted((a, b) => Number(a.taken) - Number(b.taken))
          .map((arrow) => (
            <Arrow {...arrow} />
          ))}
        {arrows.map((arrow) => (
          <Label {...arrow} />
        ))}
        {states.map((placed) => (
          <StateBox placed={placed} lighting={lighting} />
        ))}
      </g>
    </svg>
  );
}
