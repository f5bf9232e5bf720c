/** One project: its heading, and whichever of its views the address names. */
import { counted } from "../../wording.ts";
import type { ProjectEntry } from "../terms.ts";
import { act, say, sayHowItStands, undo } from "./acts.ts";
import { Board } from "./board.tsx";
import { confirm, openMenu } from "./dialog.tsx";
import { Badge } from "./icons.tsx";
import { LanePage, Lanes } from "./lanes.tsx";
import { live } from "./live.ts";
import { Action, Problem, Tabs } from "./parts.tsx";
import { runningIn } from "./projects.tsx";
import { href, inspectorHref, type Route } from "./route.ts";
import { Schedules } from "./schedules.tsx";
import { TerminalStage } from "./stage.tsx";
import { TaskPage } from "./task.tsx";

const titles = { board: "Board", lanes: "Lanes", schedules: "Schedules", archive: "Archive", terminal: "Terminal" };

function runBoard({ key, name }: ProjectEntry): void {
  confirm(`Work through ${name}?`, "Every ready task in Todo is run, in order. It goes on if you close this page.", {
    label: "Run",
    async does() {
      const result = await act(key, "run", { detach: true });
      if ("underWay" in result) sayHowItStands(result, "Working through the board.");
    },
  });
}

function stopAll({ key, name }: ProjectEntry): void {
  confirm(`Stop all work in ${name}?`, "What has been done so far is kept, and each task can be resumed.", {
    label: "Stop",
    danger: true,
    async does() {
      const { length } = await act(key, "stop", {});
      say(length > 0 ? `Stopped ${counted(length, "task")}.` : "Nothing was running.");
    },
  });
}

function showMenu({ key, name, registered }: ProjectEntry, isPaused: boolean): void {
  const item = (title: string, command: "agent pause" | "agent resume" | "agent retry", done: string) => ({
    title,
    does: () => act(key, command, {}).then(() => say(done)),
  });
  openMenu(name, {
    Board: [{ title: "Undo the last change", does: () => undo(key) }],
    Supervisor: [
      registered && !isPaused && item("Pause", "agent pause", "Paused. Runs that are under way finish."),
      isPaused && item("Lift the pause", "agent resume", "It goes on."),
      item("Retry now", "agent retry", "Whatever was waiting is tried now."),
      { title: "Inspect", does: () => location.assign(inspectorHref(name)) },
    ],
  });
}

interface Props {
  project: ProjectEntry;
  route: Extract<Route, { project: string }>;
  isPaused: boolean;
}

export function ProjectPage({ project, route, isPaused }: Props) {
  const { key, name } = project;
  if (route.view === "task") return <TaskPage project={project} name={route.task} tab={route.tab} />;
  if (route.view === "lane") return <LanePage key={route.lane} project={project} name={route.lane} />;
  const { working, problem, warnings = [] } = live.statuses[key] ?? {};
  const running = runningIn(key).length;
  const views = (Object.keys(titles) as (keyof typeof titles)[]).filter(
    (view) => view !== "terminal" || live.about?.shell,
  );
  const goal = route.view === "board" ? route.goal : undefined;
  return (
    <>
      <header class="top">
        <div class="title">
          <h1>{name}</h1>
          {isPaused && <Badge state="paused" />}
          {running > 0 && <Badge state="running" word={`${running} running`} />}
          <div class="actions">
            {(working || running > 0) && (
              <Action icon="stop" does={() => stopAll(project)}>
                Stop
              </Action>
            )}
            {!working && (
              <Action icon="play" does={() => runBoard(project)}>
                Run
              </Action>
            )}
            <Action icon="more" label="Project actions" does={() => showMenu(project, isPaused)} />
          </div>
        </div>
        <Tabs
          label="Project"
          tabs={views.map((view) => ({
            title: titles[view],
            href: href({ view, project: key }),
            current: view === route.view,
          }))}
        />
      </header>
      <Problem text={problem ?? undefined} />
      {warnings.map((warning) => (
        <p class="notice warn">{warning}</p>
      ))}
      {route.view === "board" && <Board key={goal} project={project} goal={goal} />}
      {route.view === "archive" && <Board project={project} archive />}
      {route.view === "lanes" && <Lanes project={key} />}
      {route.view === "schedules" && <Schedules project={key} />}
      {route.view === "terminal" && <TerminalStage project={key} />}
    </>
  );
}
