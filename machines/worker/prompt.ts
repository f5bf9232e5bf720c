import type { Briefing, Plan } from "../rules/work.ts";

const rules = `# How to work

- Nobody is watching, so do not wait for an answer. Do this one task, and only what it needs.
- The supervisor keeps the board and Git. Do not edit anything under tasks/, and do not commit, stash, reset, clean or switch branches.
- Uncommitted changes that are not yours belong to a person. Leave them as they are.
- If you find separate work that needs doing, record it with \`clt add "what and why"\` and go on.`;

const howToReport = `# How to report

Make the last line of your final message exactly one of these:

COMPLETED: <one sentence on what you did>
BLOCKED: <what stands in the way, and what would remove it>
QUESTION: <what a person must decide>

Use the first only if the task is really done.`;

const briefingOrder = ["earlier", "interrupted", "blocker", "person", "check", "goOn"] as const;

const list = (items: readonly string[]): string => items.map((item) => `- ${item}`).join("\n");

export const isOpenEnded = (plan: Plan): boolean => /^\/goal\s/.test(plan.body);

/** Each prompt stands alone, because a session that was killed early may have lost the one before. */
export function promptFor(plan: Plan, briefing: Briefing): string {
  const { verify } = plan.settings;
  const situation = briefingOrder.flatMap((key) => briefing[key] ?? []);
  return (
    [
      `# Task\n\n${isOpenEnded(plan) ? plan.text.replace(/\/goal\s+/, "") : plan.text}`,
      plan.goal !== null && `It is one step of the goal "${plan.goal}".`,
      isOpenEnded(plan) && "This is a long-running objective. Keep working until it is met, and report only then.",
      plan.criteria.length > 0 && `# Acceptance criteria\n\n${list(plan.criteria)}`,
      situation.length > 0 && `# Where things stand\n\n${situation.join("\n\n")}`,
      verify.length > 0 &&
        `# Checks\n\nThese run when you finish, and must pass. Do not weaken them or their configuration.\n\n${list(verify)}`,
      rules,
      howToReport,
    ]
      .filter(Boolean)
      .join("\n\n") + "\n"
  );
}

export const briefings = {
  earlier: (lastWords: string | null) =>
    "An earlier session worked on this task, but it cannot be resumed. Its changes are still in the working " +
    `directory, so look at them before you start.${lastWords ? ` It last reported: ${lastWords}` : ""}`,
  interrupted: (cause: string) =>
    `The last attempt did not finish. ${cause} Look at what is already done, and go on from there.`,
  blocker: (blocker: string) =>
    `This task was blocked: ${blocker}\nFind out whether that still holds. If it does not, finish the task.`,
  rejected: (reason: string) => `A person reviewed the work and asked for changes:\n\n${reason}`,
  answered: (message: string) => `A person says:\n\n${message}`,
  check: (command: string, how: string, tail: string) =>
    `The check \`${command}\` ${how}. Find the cause and fix it. The end of its output:\n\n${tail.replace(/^/gm, "    ")}`,
  goOn: "You stopped without a report. Go on towards the objective.",
};
