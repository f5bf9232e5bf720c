/** What agents have used, by day and by whatever else `clt cost` can group it. */
import { useState } from "preact/hooks";
import type { CostRow, Grouping } from "../../../actors/operations/accounts/cost.ts";
import { compact, money, thousands } from "../../wording.ts";
import { live } from "./live.ts";
import { Choice, Empty, Pending } from "./parts.tsx";
import { useRead } from "./read.ts";

const sharesShownMax = 8;
const dayMs = 86_400_000;

const tokensOf = ({ tokens }: CostRow): number => (tokens ? tokens.input + tokens.output : 0);

/** A sum with a part that has no price is only a lower bound, and says so. */
const dollarsOf = ({ dollars, atLeast }: CostRow): string =>
  dollars !== null ? money(dollars) : atLeast > 0 ? `at least ${money(atLeast)}` : "unknown";

const units = {
  dollars: {
    of: (row: CostRow) => row.atLeast,
    said: dollarsOf,
    tick: (value: number) => `$${Number(value.toPrecision(3))}`,
  },
  tokens: {
    of: tokensOf,
    said: (row: CostRow) => compact(tokensOf(row)),
    tick: compact,
  },
};

type Unit = (typeof units)[keyof typeof units];

/** A round number that is enough, and whose half is round too. */
function ceilingOver(most: number): number {
  const power = 10 ** Math.floor(Math.log10(most || 1));
  return ([1, 2, 4, 6, 8].find((step) => step * power >= most) ?? 10) * power;
}

const dayName = (day: string): string =>
  new Date(day).toLocaleDateString([], { month: "short", day: "numeric", timeZone: "UTC" });

function Days({ rows, since, span, unit }: { rows: CostRow[]; since: string; span: number; unit: Unit }) {
  const days = Array.from({ length: span + 1 }, (_, at) =>
    new Date(Date.parse(since) + at * dayMs).toISOString().slice(0, 10),
  );
  const ceiling = ceilingOver(Math.max(0, ...rows.map(unit.of)));
  const [pointed, point] = useState<CostRow>();
  const told = rows.find(({ key }) => key === pointed?.key) ?? rows.at(-1);
  return (
    <section class="panel">
      <header class="title">
        <h2 class="grow">By day</h2>
        {told && (
          <span class="quiet">
            {dayName(told.key)}: {unit.said(told)}
          </span>
        )}
      </header>
      <div class="chart">
        <div class="scale" aria-hidden="true">
          {[1, 0.5, 0].map((part) => (
            <span>{unit.tick(ceiling * part)}</span>
          ))}
        </div>
        <ol aria-label="By day">
          {days.map((day) => {
            const row = rows.find(({ key }) => key === day);
            return (
              <li
                key={day}
                aria-hidden={!row}
                class={row && row === told ? "told" : undefined}
                onPointerEnter={() => row && point(row)}
              >
                {row && (
                  <i
                    role="img"
                    aria-label={`${dayName(day)}: ${unit.said(row)}`}
                    style={{ height: `${(unit.of(row) / ceiling) * 100}%` }}
                  />
                )}
              </li>
            );
          })}
        </ol>
        <div class="axis" aria-hidden="true">
          {[0, span >> 1, span].map((at) => (
            <span>{dayName(days[at] ?? since)}</span>
          ))}
        </div>
      </div>
    </section>
  );
}

function Shares({ by, since, project, unit }: { by: Grouping; since: string; project?: string; unit: Unit }) {
  const { data } = useRead("cost", { by, since, here: project !== undefined }, { project, slow: true });
  const rows = data?.by[by]?.toSorted((a, b) => unit.of(b) - unit.of(a)) ?? [];
  const most = rows[0] ? unit.of(rows[0]) || 1 : 1;
  return (
    <section class="panel">
      <h2>By {by}</h2>
      <ol class="shares">
        {rows.slice(0, sharesShownMax).map((row) => (
          <li>
            <span class="line">{by === "task" ? row.label.slice(row.key.length + 1) : row.label}</span>
            <span>{unit.said(row)}</span>
            <i style={{ width: `${(unit.of(row) / most) * 100}%` }} />
          </li>
        ))}
        {rows.length > sharesShownMax && <li class="quiet">and {rows.length - sharesShownMax} more</li>}
      </ol>
    </section>
  );
}

export function Cost() {
  const [days, setDays] = useState(30);
  const [project, setProject] = useState<string>();
  const [chosen, choose] = useState<keyof typeof units>();
  const since = `${days - 1}d`;
  const reading = useRead("cost", { by: "day", since, here: project !== undefined }, { project, slow: true });
  const { total, by, budgets, since: first } = reading.data ?? {};
  const unit = chosen ?? (total?.dollars === null && total.atLeast === 0 ? "tokens" : "dollars");
  const daily = (project === undefined ? budgets?.everywhere : budgets?.here) ?? [];
  const groupings = (["project", "agent", "model", "task"] as const).slice(project === undefined ? 0 : 1);
  return (
    <div class="scroller">
      <div class="sheet">
        <header class="heading">
          <h1>Cost</h1>
          <div class="filters">
            <select aria-label="Project" onInput={(event) => setProject(event.currentTarget.value || undefined)}>
              <option value="">All projects</option>
              {live.about?.projects.map(({ key, name }) => (
                <option value={key}>{name}</option>
              ))}
            </select>
            <Choice
              label="Period"
              value={days}
              onPick={setDays}
              options={[7, 30, 90].map((one) => [one, `${one} days`] as const)}
            />
            <Choice
              label="Unit"
              value={unit}
              onPick={choose}
              options={
                [
                  ["dollars", "Dollars"],
                  ["tokens", "Tokens"],
                ] as const
              }
            />
          </div>
        </header>
        <Pending reading={reading} />
        {total?.runs === 0 && (
          <Empty icon="cost" title="Nothing spent">
            No agent has run in this time.
          </Empty>
        )}
        {total && total.runs > 0 && first && (
          <>
            <dl class="totals">
              {Object.entries({
                Cost: dollarsOf(total),
                Tokens: compact(tokensOf(total)),
                Runs: thousands(total.runs),
                "Daily budget": daily.join(", ") || "none",
              }).map(([name, value]) => (
                <div class="panel">
                  <dt>{name}</dt>
                  <dd>{value}</dd>
                </div>
              ))}
            </dl>
            {total.unpriced.length > 0 && <p class="notice warn">No price is known for {total.unpriced.join(", ")}.</p>}
            {total.uncounted > 0 && <p class="notice warn">Runs whose agent kept no count: {total.uncounted}.</p>}
            <Days rows={by?.day ?? []} since={first} span={days - 1} unit={units[unit]} />
            <div class="pairs">
              {groupings.map((one) => (
                <Shares key={one} by={one} since={since} project={project} unit={units[unit]} />
              ))}
            </div>
          </>
        )}
      </div>
    </div>
  );
}
