import type { Delivering } from "../../machines/rules/work.ts";

const subjectCharactersMax = 100;

function oneSubject(text: string): string {
  const letters = [...text.replace(/[\s\p{Cc}]+/gu, " ").trim()];
  return letters.length > subjectCharactersMax
    ? `${letters.slice(0, subjectCharactersMax - 1).join("")}…`
    : letters.join("");
}

/** From the template alone: neither the card's body nor the agent's reply ever reaches a commit. */
export function describeWork(
  { id, title, run, delivery, reverts }: Delivering,
  redact: (text: string) => string,
): string {
  const named = reverts ? `Revert "${title}"` : title;
  const fields: Record<string, string> = { id, title: named, subject: delivery.subject ?? named };
  const filled = run.plan.settings.commitMessage.replace(/\{(id|title|subject)\}/g, (_, name: string) =>
    oneSubject(redact(fields[name] ?? "")),
  );
  return filled.trim() || id;
}

export function commitMessage(work: Delivering, redact: (text: string) => string): string {
  const { id, generation, session, run, reverts } = work;
  const author = session ? `${session.agent}:${session.id}` : `${run.plan.type}:${id}`;
  const first = reverts ? `CLT-Revert: ${reverts.commit}` : `CLT-Task: ${author}`;
  return `${describeWork(work, redact)}\n\n${first}\nCLT-Run: ${id}/${generation}\n`;
}
