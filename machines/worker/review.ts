import type { InLane } from "../rules/delivery.ts";
import { followsNamed, treeOf, type Run } from "../rules/work.ts";
import { added, type StepKind } from "../rules/workflow.ts";
import { stepOf, waitAs, withRun, type Started } from "./steps.ts";

const said = (reasons: (string | false)[]): string[] => reasons.filter((reason) => reason !== false);

const tampering = (what: readonly string[]): string =>
  `It changed what decides whether work is good: ${what.join(", ")}.`;

/** A workflow's commands run as the person, so none runs after an agent's tampering until they have seen that. */
export function heldForTampering(work: Started): Started {
  const { tampered, run, next } = work;
  if (tampered.length === 0 || run.seen || run.left || !followsNamed(run) || work.visit) return work;
  const { kind } = stepOf(run);
  const told = tampering(tampered);
  if (next.kind === "step" && (kind === "command" || kind === "poll")) {
    const reason = `${told} Approving it lets the step ${run.step} run.`;
    return withRun({ ...work, next: waitAs("review", reason) }, { gate: "waiting" });
  }
  const isUntold =
    run.gate === "waiting" && next.kind === "wait" && next.phase === "review" && !next.reason.includes(told);
  return isUntold ? { ...work, next: { ...next, reason: `${next.reason} ${told}` } } : work;
}

/** Nothing may be built on such work until a person has seen it. */
function objections({ tampered, stranded, run, delivery }: Started): string[] {
  return said([
    tampered.length > 0 && !run.seen && tampering(tampered),
    stranded !== null && stranded,
    run.plan.type === "gate" &&
      (delivery?.lane
        ? "It is a gate. Approving it lets its lane go on, or lands the lane if nothing follows."
        : "It is a gate."),
  ]);
}

/** In a lane, these wait for the one review of the whole lane. */
function doubts(work: Started): string[] {
  const { plan, report } = work.run;
  const byAgent = plan.type === "agent" && work.run.byAgent !== false;
  return said([
    !!work.delivery?.repairs && "It was repaired after you approved it; see `clt diff --since-approval`.",
    isRepairedPast("gate", work.run) && "It was repaired after you passed its gate.",
    isRepairedPast("evaluate", work.run) && "It was repaired after its evaluator passed it.",
    byAgent && report === null && "The agent finished without a report.",
    byAgent &&
      treeOf(work) !== null &&
      work.changed === 0 &&
      (work.delivery && work.placement.inPlace
        ? "Nothing changed in the files that the agent named. Whatever else it changed stays in your checkout, uncommitted."
        : "Nothing changed."),
    plan.type === "goal" && "Its subtasks are done; judge it by its own criteria.",
    // A workflow's gate stands in for a review that was only asked for, and not for this one.
    plan.source ? "Its text came from outside." : plan.settings.review && !work.run.gatePassed && reviewIsOn,
  ]);
}

const reviewIsOn = "Review is on.";

/** A gate or an evaluator covers what the workflow's author put behind it, but not a repair that clt had to add. */
function isRepairedPast(kind: StepKind, { trail = [], plan }: Run): boolean {
  const gate = trail.findLastIndex(
    ({ step, result }) => plan.workflow.steps[step]?.kind === kind && (result === "approved" || result === "passed"),
  );
  return (
    gate >= 0 &&
    trail.slice(gate).some(({ step }) => step.startsWith(added) && plan.workflow.steps[step]?.kind === "agent")
  );
}

/** Why work that reached the end of its workflow still needs a person. Asked once its changes are measured. */
export function reasonsForReview(work: Started): string[] {
  if (work.run.approved || work.delivery?.landed) return [];
  return [...objections(work), ...(work.delivery?.lane ? [] : doubts(work))];
}

/** Why a lane's task may not land without a person. */
export function concernsOf(work: Started, { lacks }: InLane): string[] {
  if (work.run.approved) return [];
  const orphaned = lacks !== undefined && `It was built on "${lacks}", which has left the lane.`;
  return said([...doubts(work), orphaned]).map((one) => (one === reviewIsOn ? one : `"${work.title}": ${one}`));
}
