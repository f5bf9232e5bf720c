/** What a worker makes of a measurement of its work, and of the finalizer's answers. */
import { listed, type Answer, type Delivery, type Patch } from "../rules/delivery.ts";
import { onItsLane } from "../rules/stack.ts";
import { delivering, type Next, type Work } from "../rules/work.ts";
import { canMend } from "../rules/workflow.ts";
import { editedWhileRunning } from "./course.ts";
import { briefings } from "./prompt.ts";
import { goTo, lapsed, started, waitAs, withRun, type Started } from "./steps.ts";

const firstWaitMs = 2_000;
const longestWaitMs = 5 * 60_000;

export interface Measurement {
  /** The checkout, for a task that works in place. */
  tree: string | null;
  patch: Patch | null;
  changed: number;
  tampered: string[];
  conflicts: string[];
  /** Changes that no commit of this repository can hold, and where they are kept. */
  stranded: string | null;
  /** In place: what a command step has changed, which is committed like the files that an agent names. */
  named?: string[];
}

const withDelivery = <W extends Work>(work: W, patch: Partial<Delivery>): W => ({
  ...work,
  delivery: { ...delivering(work).delivery, ...patch },
});

export const heldFor = (reason: string, waits: number, at: number): Next => ({
  kind: "rest",
  phase: "held",
  reason,
  until: at + Math.min(firstWaitMs * 2 ** waits, longestWaitMs),
});

export function measured(
  before: Work,
  { tree, patch, changed, tampered, conflicts, stranded, named = [] }: Measurement,
  at: number,
): Work {
  const { spans, delivery } = before;
  const work = {
    ...before,
    spans: spans.map((span, index) => (index === spans.length - 1 ? { ...span, to: tree ?? span.to } : span)),
    changed,
    tampered,
    stranded: stranded ?? before.stranded,
    unmeasured: false,
  };
  if (!delivery || !patch) return work;
  const repair = { from: delivery.patch.to, to: patch.to };
  const repairs = delivery.repairs && (repair.from === repair.to ? delivery.repairs : [...delivery.repairs, repair]);
  const next = withDelivery(work, { patch, conflicts, repairs, named: [...new Set([...delivery.named, ...named])] });
  return mustResolve(next) ? resolving(next, at) : next;
}

/** A workflow's own steps come first, since resolving leads straight on to landing. */
export const mustResolve = ({ delivery, next, run }: Work): boolean =>
  !!delivery?.conflicts.length &&
  (next.kind === "land" || (next.kind === "step" && run?.step === run?.plan.workflow.landing.stale));

export const resolving = (work: Work, at: number): Started =>
  inConflict(started(work), delivering(work).delivery.conflicts, at);

/** Gives up on recording the work. Its worktree is let go as it is, and whoever takes it next rescues what is there. */
export function unmeasured(work: Work): Work {
  const stranded = "Git could not record some of its changes, so its diff may not be whole.";
  return { ...work, unmeasured: false, stranded, delivery: work.delivery && { ...work.delivery, folder: null } };
}

function inConflict(before: Started, files: string[], at: number): Started {
  const work = lapsed(before);
  const cause = `Its changes to ${listed(files)} conflict with others'.`;
  // In place, the conflict is with the person's own edits or commits, in their files.
  if (work.placement.inPlace)
    return goTo(
      work,
      "@block",
      at,
      `${cause} They are still in the checkout, uncommitted: commit them yourself, then mark the task done.`,
    );
  const briefing = { ...work.briefing, check: briefings.conflict(files) };
  const conflicted = withDelivery(
    { ...work, briefing, startOver: !canMend(work.run.plan.workflow) },
    { conflicts: files },
  );
  const { name, landing } = work.run.plan.workflow;
  const again = name !== undefined && conflicted.startOver ? " Resuming it runs its whole workflow again." : "";
  return goTo(conflicted, landing.conflict, at, cause + again);
}

/** With no agent to propose a subject, the one that commit linters usually ask for is tried once. */
function refused(work: Started, output: string, at: number): Started {
  const { settings, workflow } = work.run.plan;
  const isOurs = !canMend(workflow) && work.delivery?.subject === null && settings.commitMessage === "{subject}";
  if (isOurs && /subject|type|commit-msg|convention/i.test(output))
    return withDelivery(work, {
      subject: `chore: ${work.title
        .toLowerCase()
        .slice(0, 65)
        .replace(/[.\s]+$/, "")}`,
    });
  const briefing = { ...work.briefing, check: briefings.rejectedByHook(output) };
  const said = output.replace(/\s+/g, " ").trim();
  const shown = said.length > 600 ? `${said.slice(0, 300)} … ${said.slice(-300)}` : said;
  return goTo(
    { ...work, briefing },
    workflow.landing.rejected,
    at,
    `A Git hook refused its commit${said ? `: ${shown}` : ", and gave no reason."}`,
  );
}

export function answered(
  before: Started,
  answer: Answer,
  found: Pick<Delivery, "patch" | "made">,
  at: number,
): Started {
  const { waits, rewrites } = delivering(before).delivery;
  const work = withDelivery(before, { ...found, waits: answer.kind === "waiting" ? waits + 1 : 0 });
  const { landing } = work.run.plan.workflow;
  switch (answer.kind) {
    case "landed":
      return withDelivery(
        { ...work, next: { kind: "finish" } },
        { landed: { commit: answer.commit, remark: answer.remark } },
      );
    case "stale": {
      const unchecked = withRun(withDelivery(work, { rewrites: rewrites + Number(answer.byHook) }), { checks: null });
      return goTo(unchecked, landing.stale, at);
    }
    case "conflict":
      return inConflict(work, answer.files, at);
    case "rejected":
      return refused(work, answer.output, at);
    case "waiting":
      return { ...work, next: heldFor(answer.reason, waits, at) };
    case "proposed":
      return withDelivery(
        { ...work, next: waitAs("review", `It waits for ${answer.url} to be merged.`) },
        { pullRequest: answer.url },
      );
    case "stacked":
      return withDelivery(
        { ...work, next: waitAs("review", `${onItsLane}${answer.lane.branch}.`) },
        { lane: answer.lane },
      );
    case "vanished":
      return { ...work, next: waitAs("review", "Its card left Doing while it ran, so it has not landed.") };
    case "edited":
      return { ...work, next: waitAs("review", editedWhileRunning) };
    case "withdrawn":
      // The request that the finalizer saw is on its way to the worker.
      return { ...work, next: heldFor("A person has taken its card.", waits, at) };
  }
}

export type PullRequest = { state: "open" | "closed" } | { state: "merged"; commit: string | null };

export function afterPoll(work: Work, found: PullRequest): Work {
  if (found.state === "merged") {
    return withDelivery({ ...work, next: { kind: "finish" } }, { landed: { commit: found.commit, remark: null } });
  }
  const reason = `${work.delivery?.pullRequest} was closed without being merged.`;
  return withDelivery({ ...work, fresh: true, next: waitAs("blocked", reason) }, { pullRequest: null });
}
