/** What a task asks for, and what its runs have to show. */
import type { ComponentChildren } from "preact";
import type { PastRun } from "../../../actors/operations/review/history.ts";
import { columnTitles, compact, duration, money } from "../../wording.ts";
import type { TaskView } from "../cards.ts";
import { Mark } from "./icons.tsx";
import { typedFrom } from "./options.tsx";
import { Facts, Problem, when } from "./parts.tsx";
import { useRead } from "./read.ts";
import { href, taskHref } from "./route.ts";
import { Posts } from "./thread.tsx";

/** A heading may cut a longer title short. */
const wholeTitleMax = 60;

const Part = ({ title, children }: { title: string; children: ComponentChildren }) => (
  <section>
    <h2>{title}</h2>
    {children}
  </section>
);

function Receipt({ project, id, version }: { project: string; id: string; version: unknown }) {
  const { data } = useRead("receipt", { task: { id } }, { project, version });
  if (!data) return null;
  const { report, checks, failedCheck, verify, ranBy, tokens, dollars, commit, branch, pullRequest, steps } = data;
  const tone = checks === "passed" ? "good" : checks === "failed" ? "bad" : "warn";
  return (
    <>
      <Part title={`Run ${data.run}`}>
        {report && <blockquote class="prose">{report}</blockquote>}
        <Facts
          facts={[
            ["Started", when(data.startedAt)],
            [
              "Checks",
              checks && (
                <>
                  <span class={tone}>{checks}</span> <code>{failedCheck ?? verify.join(", ")}</code>
                </>
              ),
            ],
            ["Agent", ranBy && [ranBy.agent, ranBy.profile, ranBy.model, ranBy.effort].filter(Boolean).join(" · ")],
            ["Steps", data.workflow !== "default" && steps.map(({ step, result }) => `${step} ${result}`).join(" → ")],
            ["Tokens", tokens && `${compact(tokens.input)} in, ${compact(tokens.output)} out`],
            ["Cost", dollars !== null && money(dollars)],
            [
              "Commit",
              commit && (
                <>
                  <code>{commit.slice(0, 7)}</code> {branch && `on ${branch}`}
                </>
              ),
            ],
            ["Pull request", pullRequest],
          ]}
        />
      </Part>
      {data.threads.length > 0 && (
        <Part title="Questions">
          {data.threads.map(({ id, posts }) => (
            <Posts key={id} posts={posts} />
          ))}
        </Part>
      )}
    </>
  );
}

export function Details({
  project,
  task,
  runs,
  version,
}: {
  project: string;
  task: TaskView;
  runs: PastRun[];
  version: unknown;
}) {
  const { id, description, criteria, notes, subtasks, after } = task;
  const options = Object.entries(typedFrom(task.options)).filter(([name]) => name !== "after");
  const awaited = after.map(({ id, title }) => (
    <p>{title === null ? id : <a href={taskHref(project, id)}>{title}</a>}</p>
  ));
  return (
    <div class="details">
      <Problem text={task.error === null ? undefined : `${task.error} Correct that in an editor.`} />
      {(description.trim() !== task.title || task.title.length > wholeTitleMax) && (
        <Part title="Description">
          <p class="prose">{description}</p>
        </Part>
      )}
      {criteria.length > 0 && (
        <Part title="Acceptance criteria">
          <ul class="bullets">
            {criteria.map((one) => (
              <li class="prose">{one}</li>
            ))}
          </ul>
        </Part>
      )}
      {id !== null && runs.length > 0 && <Receipt project={project} id={id} version={version} />}
      {task.file !== null && (
        <Part title="Card">
          <Facts
            facts={[
              ["Column", columnTitles[task.status]],
              [
                "Subtasks",
                subtasks && (
                  <a href={href({ view: "board", project, goal: task.key })}>
                    {subtasks.done} of {subtasks.all} done
                  </a>
                ),
              ],
              ["After", after.length > 0 && awaited],
              ...options,
              ["File", <code>{task.file}</code>],
            ]}
          />
        </Part>
      )}
      {notes.length > 0 && (
        <Part title="Notes">
          <ul class="bullets quiet">
            {notes.map((note) => (
              <li class="prose">{note}</li>
            ))}
          </ul>
        </Part>
      )}
      {runs.length > 0 && (
        <Part title="History">
          <ol class="runs">
            {runs.map(({ run, outcome, startedAt, workedMs }) => (
              <li key={run}>
                <Mark state={outcome} />
                <span>Run {run}</span>
                <span class="quiet">
                  {when(startedAt)}
                  {workedMs !== null && ` · ${duration(workedMs)}`}
                </span>
              </li>
            ))}
          </ol>
        </Part>
      )}
    </div>
  );
}
