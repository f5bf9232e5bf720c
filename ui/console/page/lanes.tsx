/** A project's lanes, and all that one of them holds. */
import { useMemo } from "preact/hooks";
import type { LaneView } from "../../../actors/operations/lanes/list.ts";
import { counted } from "../../wording.ts";
import type { ProjectEntry } from "../terms.ts";
import { act, say, sayHowItEnded } from "./acts.ts";
import { Diff, readPatch } from "./diff.tsx";
import { Badge, Mark } from "./icons.tsx";
import { Action, Crumbs, Empty, Pending } from "./parts.tsx";
import { useRead } from "./read.ts";
import { Behind, useHeld } from "./review.tsx";
import { go, href, taskHref } from "./route.ts";

const tasksShownMax = 20;

const LaneTasks = ({ project, tasks }: { project: string; tasks: LaneView["tasks"] }) => (
  <ol class="runs">
    {tasks.slice(0, tasksShownMax).map(({ id, title, state, stacked }) => (
      <li>
        <Mark state={stacked ? "stacked" : state} />
        {id === null ? <span>{title}</span> : <a href={taskHref(project, id)}>{title}</a>}
      </li>
    ))}
    {tasks.length > tasksShownMax && <li class="quiet">and {tasks.length - tasksShownMax} more</li>}
  </ol>
);

export function Lanes({ project }: { project: string }) {
  const reading = useRead("lane list", {}, { project });
  async function toggle({ name, paused }: LaneView): Promise<void> {
    await act(project, paused ? "lane resume" : "lane pause", { name });
    say(paused ? `The lane ${name} goes on.` : `The lane ${name} is paused. Its running task finishes.`);
  }
  return (
    <div class="scroller">
      <div class="sheet">
        <Pending reading={reading} />
        {reading.data?.length === 0 && (
          <Empty icon="board" title="No lanes">
            Tasks of one lane run in order, each building on the last. Give a task a lane under its options.
          </Empty>
        )}
        {reading.data?.map((lane) => (
          <section key={lane.name} class="panel" aria-label={lane.name}>
            <header class="title">
              <h2>{lane.name}</h2>
              <Badge state={lane.state} />
              <div class="actions">
                <Action does={() => toggle(lane)}>{lane.paused ? "Resume" : "Pause"}</Action>
                {lane.tasks.some(({ stacked }) => stacked) && (
                  <a class="button primary" href={href({ view: "lane", project, lane: lane.name })}>
                    Review
                  </a>
                )}
              </div>
            </header>
            <p class="quiet">{lane.reason}</p>
            {lane.warning && <p class="notice warn">{lane.warning}</p>}
            <LaneTasks project={project} tasks={lane.tasks} />
          </section>
        ))}
      </div>
    </div>
  );
}

export function LanePage({ project: { key: project, name: title }, name }: { project: ProjectEntry; name: string }) {
  const lane = useRead("lane list", {}, { project }).data?.find((one) => one.name === name);
  const reading = useRead("lane diff", { name }, { project, slow: true });
  const { shown, isBehind, release } = useHeld(reading.data, true);
  const patch = useMemo(() => readPatch(shown?.diff ?? ""), [shown?.diff]);
  async function land(): Promise<void> {
    sayHowItEnded(await act(project, "lane land", { name, expect: shown?.revision }), `Landed the lane ${name}.`);
    if (location.hash === href({ view: "lane", project, lane: name })) go({ view: "lanes", project });
  }
  return (
    <>
      <header class="top task">
        <Crumbs
          links={[
            { title, href: href({ view: "board", project }) },
            { title: "Lanes", href: href({ view: "lanes", project }) },
          ]}
        />
        <h1>{name}</h1>
        <p class="meta standing">
          {lane && <Badge state={lane.state} />}
          <span class="reason">{lane?.reason}</span>
        </p>
      </header>
      {isBehind && <Behind release={release} />}
      {!shown && <Pending reading={reading} />}
      {shown && (
        <>
          <Diff patch={patch}>
            <LaneTasks project={project} tasks={lane?.tasks ?? []} />
          </Diff>
          <footer class="verdict">
            <p class="quiet grow">To comment or reject, open a task.</p>
            <Action icon="check" tone="primary" does={land}>
              Land {counted(shown.tasks.length, "task")}
            </Action>
          </footer>
        </>
      )}
    </>
  );
}
