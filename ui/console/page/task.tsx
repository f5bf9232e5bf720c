/** One task: how it stands, and its details, changes, log, terminal or display. */
import { useLayoutEffect } from "preact/hooks";
import { costOf } from "../../wording.ts";
import type { TaskView } from "../cards.ts";
import type { ProjectEntry } from "../terms.ts";
import { stateOf } from "./card.tsx";
import { Details } from "./details.tsx";
import { Display } from "./display.tsx";
import { Badge } from "./icons.tsx";
import { live } from "./live.ts";
import { Log } from "./log.tsx";
import { Action, Crumbs, Elapsed, Empty, Pending, Tabs, useMedia } from "./parts.tsx";
import { useRead } from "./read.ts";
import { Review } from "./review.tsx";
import { href, readdress, taskHref } from "./route.ts";
import { TerminalStage } from "./stage.tsx";
import { controlsOf, edit, remove, showTaskMenu } from "./tasks.tsx";
import { Thread } from "./thread.tsx";

const titles = { details: "Details", changes: "Changes", log: "Log", terminal: "Terminal", display: "Display" };

type Tab = keyof typeof titles;

/** Changes whenever a run may have something else to show. */
const stageOf = ({ state, started }: TaskView): string =>
  [state, started?.phase, started?.generation, started?.reason].join();

function Heading({ project, task }: { project: ProjectEntry; task: TaskView }) {
  const { key, name } = project;
  const { started, state } = task;
  const hasCard = task.file !== null;
  const { data: why } = useRead("why", state === "ready" || state === "done" ? { task: task.ref } : null, {
    project: key,
    subject: `${task.key} ${state}`,
    slow: true,
  });
  const goals = task.goals.map(({ title, key: goal }) => ({
    title,
    href: href({ view: "board", project: key, goal }),
  }));
  return (
    <>
      <div class="title">
        <Crumbs links={[{ title: name, href: href({ view: "board", project: key }) }, ...goals]} />
        {task.id !== null && <code class="quiet">{task.id}</code>}
        <div class="actions">
          {controlsOf(key, task).map(({ title, icon, does }) => (
            <Action key={title} icon={icon} tone={icon === "play" ? "primary" : undefined} does={does}>
              {title}
            </Action>
          ))}
          {hasCard && task.error === null && (
            <Action icon="edit" label="Edit" shortcut="e" does={() => edit(key, task)} />
          )}
          {hasCard ? (
            <Action icon="more" label="Task actions" shortcut="m" does={() => showTaskMenu(key, task)} />
          ) : (
            <Action does={() => remove(key, task)}>Delete</Action>
          )}
        </div>
      </div>
      <h1>{task.title}</h1>
      <p class="meta standing">
        <span role="status">
          <Badge state={stateOf(task)} word={task.word} />
        </span>
        {state === "running" && started?.startedAt !== undefined && <Elapsed since={started.startedAt} />}
        {started?.spent && <span>{costOf(started.spent)} in all</span>}
        {!hasCard && <span class="warn">Its card has left the board.</span>}
        {!started?.question && task.error === null && <span class="reason">{why?.reason ?? task.reason}</span>}
      </p>
    </>
  );
}

export function TaskPage({ project, name, tab: wanted }: { project: ProjectEntry; name: string; tab?: string }) {
  const { key } = project;
  const reading = useRead("console.task", { key: name }, { project: key });
  const { data: task, problem } = reading;
  const id = task?.id ?? null;
  const version = task && stageOf(task);
  const { data: runs } = useRead("history", id === null ? null : { task: { id } }, { project: key, version });
  const isWide = useMedia("(min-width: 1180px)");
  // A card that has got an id, or has moved without one, has a better address.
  useLayoutEffect(() => {
    if (task && task.key !== name) readdress(taskHref(key, task.key, wanted));
  }, [task?.key, name]);

  if (problem?.code === "not-found")
    return (
      <Empty icon="question" title="No such task">
        {problem.text} <a href={href({ view: "board", project: key })}>Back to the board</a>
      </Empty>
    );
  if (!task) return <Pending reading={reading} />;
  const { state, started } = task;
  const hasRun = id !== null && (!!started?.generation || !!runs?.length);
  const offered: Record<Tab, boolean | undefined> = {
    details: !isWide || !hasRun,
    changes: hasRun,
    log: hasRun,
    terminal: hasRun && live.about?.shell,
    display: live.about?.gfx && state === "running" && hasRun,
  };
  const tabs = (Object.keys(titles) as Tab[]).filter((tab) => offered[tab]);
  const isForVerdict = state === "review" || task.landsWith !== null;
  const usual =
    isForVerdict || (isWide && state === "done") ? "changes" : state === "running" || isWide ? "log" : "details";
  const tab = [wanted, usual].flatMap((one) => tabs.filter((each) => each === one))[0] ?? "details";
  const details = <Details project={key} task={task} runs={runs ?? []} version={version} />;

  return (
    <>
      <header class="top task">
        <Heading project={project} task={task} />
        {tabs.length > 1 && (
          <Tabs
            label="Task"
            tabs={tabs.map((one) => ({ title: titles[one], href: taskHref(key, task.key, one), current: one === tab }))}
          />
        )}
      </header>
      <Pending reading={reading} />
      <div class="split" key={task.key}>
        <div class="pane">
          {started?.question && <Thread project={key} question={started.question} />}
          {tab === "details" && (
            <div class="scroller">
              <div class="sheet">{details}</div>
            </div>
          )}
          {id !== null && tab === "changes" && <Review project={key} task={task} id={id} version={version} />}
          {id !== null && tab === "log" && (
            <Log project={key} id={id} started={started} runs={runs?.map(({ run }) => run) ?? []} />
          )}
          {id !== null && tab === "terminal" && <TerminalStage project={key} task={id} />}
          {id !== null && tab === "display" && (
            <div class="stage">
              <Display project={key} task={id} />
            </div>
          )}
        </div>
        {!offered.details && (
          <aside class="scroller" aria-label="Details" tabIndex={0}>
            {details}
          </aside>
        )}
      </div>
    </>
  );
}
