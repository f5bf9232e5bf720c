/** The first view: what waits for a person in any project, and then what is going on without them. */
import type { Item, Report } from "../../../actors/operations/review/report.ts";
import { costOf, counted } from "../../wording.ts";
import { act, say } from "./acts.ts";
import { Icon, lookOf, Mark } from "./icons.tsx";
import { live } from "./live.ts";
import { Action, Elapsed, Empty, Pending } from "./parts.tsx";
import { runningIn } from "./projects.tsx";
import type { Reading } from "./read.ts";
import { href, taskHref } from "./route.ts";
import { resume } from "./tasks.tsx";
import { Reply } from "./thread.tsx";

const needsShownMax = 200;
const landedShownMax = 10;

const keyOf = ({ root }: Item): string | undefined => live.about?.projects.find((one) => one.root === root)?.key;

const urgency = ({ question, state }: Item): number => (question ? 0 : state === "review" ? 1 : 2);

export const needsIn = ({ running, waiting, failed }: Report): Item[] =>
  [...running.filter(({ question }) => question), ...waiting, ...failed]
    .filter(keyOf)
    .sort((a, b) => urgency(a) - urgency(b));

function linkTo({ id, address, lane, schedule, state }: Item, project: string): string {
  const task = id ?? address?.replace(" ", ".");
  if (task) return taskHref(project, task);
  if (lane !== undefined)
    return href(state === "review" ? { view: "lane", project, lane } : { view: "lanes", project });
  return href({ view: schedule === undefined ? "board" : "schedules", project });
}

function NextStep({ item, project }: { item: Item; project: string }) {
  const { id, state, lane, title } = item;
  const lift = (done: string, work: () => Promise<unknown>) => () => work().then(() => say(done));
  if (state === "review")
    return (
      <a class="button primary" href={linkTo(item, project)} aria-label={`Review ${title}`}>
        Review <Icon name="right" />
      </a>
    );
  if (state === "paused") {
    const work = () =>
      lane === undefined ? act(project, "agent resume", {}) : act(project, "lane resume", { name: lane });
    return <Action does={lift("It goes on.", work)}>Resume</Action>;
  }
  if (id !== null && (state === "blocked" || state === "stopped"))
    return <Action does={() => resume(project, { ref: { id }, title, state })}>Resume</Action>;
  if (state !== "waiting" && state !== "halted") return null;
  return (
    <Action does={lift("Whatever was waiting is tried now.", () => act(project, "agent retry", {}))}>Try now</Action>
  );
}

function Need({ item }: { item: Item }) {
  const { title, reason, question, checks } = item;
  const project = keyOf(item) ?? "";
  const state = question ? "question" : item.state;
  return (
    <li class={`row need is-${lookOf(state)}`}>
      <Mark state={state} />
      <div class="what">
        <a href={linkTo(item, project)}>{title}</a>
        <p class="meta">
          <span class="tag">{item.project}</span>
          {checks && (
            <span class={checks === "passed" ? "good" : "warn"}>
              {checks === "none" ? "no checks" : `checks ${checks}`}
            </span>
          )}
          {!question && <span class="reason">{reason}</span>}
        </p>
        {question && <p class="prose">{question.text}</p>}
        {question && <Reply project={project} question={question} />}
      </div>
      {!question && <NextStep item={item} project={project} />}
    </li>
  );
}

function Running() {
  const all = (live.about?.projects ?? []).flatMap((project) =>
    runningIn(project.key).map((task) => ({ project, task })),
  );
  if (all.length === 0) return null;
  return (
    <section>
      <h2>Running</h2>
      <ul class="rows">
        {all.map(({ project: { key, name }, task: { id, title, startedAt, spent, reason } }) => (
          <li key={`${key} ${id}`} class="row">
            <Mark state="running" />
            <div class="what">
              <a href={taskHref(key, id)}>{title}</a>
              <p class="meta">
                <span class="tag">{name}</span>
                {startedAt !== undefined && <Elapsed since={startedAt} />}
                {spent && <span>{costOf(spent)}</span>}
                <code class="line">{live.actions[key]?.[id] ?? reason}</code>
              </p>
            </div>
          </li>
        ))}
      </ul>
    </section>
  );
}

const Landed = ({ items }: { items: Item[] }) =>
  items.length === 0 ? null : (
    <section>
      <h2>Finished in the last day: {items.length}</h2>
      <ul class="rows">
        {items
          .slice(-landedShownMax)
          .reverse()
          .map((item) => (
            <li key={`${item.root} ${item.id}`} class="row">
              <Mark state="done" />
              <div class="what">
                <a href={linkTo(item, keyOf(item) ?? "")}>{item.title}</a>
                <p class="meta">
                  <span class="tag">{item.project}</span>
                  <span class="reason">{item.reason}</span>
                </p>
              </div>
            </li>
          ))}
      </ul>
    </section>
  );

export function Needs({ report }: { report: Reading<Report> }) {
  const { data } = report;
  const needs = data ? needsIn(data) : [];
  return (
    <div class="scroller">
      <div class="sheet">
        <header class="heading">
          <h1>Needs you</h1>
          {data && (
            <p class="quiet">
              {needs.length} waiting for you · {counted(data.queued, "task")} queued
            </p>
          )}
        </header>
        <Pending reading={report} />
        {data && needs.length === 0 && (
          <Empty icon="done" title="Nothing needs you">
            Reviews, gates, questions and blocked tasks of all projects come here.
          </Empty>
        )}
        {needs.length > 0 && (
          <ul class="rows" aria-label="Waiting for you">
            {needs.slice(0, needsShownMax).map((item) => (
              <Need key={`${item.root} ${item.id ?? item.address ?? item.title}`} item={item} />
            ))}
          </ul>
        )}
        {needs.length > needsShownMax && <p class="quiet">{needs.length - needsShownMax} more are on the boards.</p>}
        {data?.stalled.map(({ root, project, reason }) => (
          <p key={root} class="quiet">
            The queue of {project} is not starting. {reason}
          </p>
        ))}
        <Running />
        <Landed items={data?.landed.filter(keyOf) ?? []} />
      </div>
    </div>
  );
}
