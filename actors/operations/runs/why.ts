import { outcomeNote } from "../../../machines/rules/work.ts";
import { reviveDaemon } from "../../daemon/wake.ts";
import type { ScheduleView } from "../../schedules/overview.ts";
import { latestRun } from "../../state/runs.ts";
import { branchWarning } from "../lanes/list.ts";
import { overlaps } from "../lanes/overlaps.ts";
import type { Call } from "../operation.ts";
import type { InputOf } from "./index.ts";
import { explained, Standing, type Explained, type Obstacle, type Target } from "./standing.ts";

const listedMax = 20;

export interface BoardAnswer extends Obstacle {
  ready: number;
  /** Started tasks, then those in Todo that are not ready. */
  tasks: Explained[];
  more: number;
  warnings: string[];
  schedules: ScheduleView[];
}

function whyTask(standing: Standing, target: Target): Explained {
  const answer = explained(target);
  const work = answer.state === "done" && target.id !== null ? latestRun(standing.root, target.id)?.work : undefined;
  if (work?.next.kind === "finish" && !work.reverts) return { ...answer, reason: outcomeNote(work) };
  if (answer.state !== "ready") return answer;
  const [first] = standing.survey.candidates(null);
  const turn = first && first !== target.card ? `"${first.title}" comes before it.` : "It starts next.";
  const { reason, next } = standing.obstacle() ??
    standing.delay(target.card ?? undefined) ?? { reason: turn, next: null };
  return { ...answer, reason: `${answer.reason} ${reason}`, next };
}

function whyBoard(standing: Standing): BoardAnswer {
  const unstarted = standing.open().filter(({ readiness }) => !readiness.started);
  const ready = unstarted.filter(({ readiness }) => readiness.state === "ready").length;
  const tasks = [
    ...standing.started(),
    ...unstarted.filter(({ readiness }) => readiness.state !== "ready" && readiness.state !== "done"),
  ];
  const nothing = { reason: "No task is ready.", next: tasks.length === 0 ? 'clt add "…"' : null };
  const answer =
    standing.obstacle() ??
    (ready === 0
      ? nothing
      : (standing.delay(standing.survey.candidates(null)[0]) ?? { reason: "The next task is starting.", next: null }));
  return {
    ...answer,
    ready,
    warnings: standing.status.warnings ?? [],
    schedules: standing.schedules(),
    tasks: tasks.slice(0, listedMax).map(explained),
    more: Math.max(tasks.length - listedMax, 0),
  };
}

export async function why({ task }: InputOf<"anyTask">, call: Call): Promise<Explained | BoardAnswer> {
  await reviveDaemon(call);
  const standing = new Standing(call);
  if (task) return whyTask(standing, standing.find(task));
  const answer = whyBoard(standing);
  const lanes = new Set(standing.status.tasks.flatMap(({ lane }) => lane?.name ?? []));
  const warnings = await Promise.all([...lanes].map((name) => branchWarning(standing, name)));
  const shared = (await overlaps(standing)).slice(0, listedMax).map(({ warning }) => warning);
  return { ...answer, warnings: [...answer.warnings, ...warnings.filter((warning) => warning !== null), ...shared] };
}
