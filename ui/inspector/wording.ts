/** What the inspector says, wherever it is shown. */
import type { ActorSummary, ActorView, Moment, Step } from "../../actors/inspect/terms.ts";
import { clockTime, counted, dayOf } from "../wording.ts";

export type Tone = "plain" | "quiet" | "good" | "warn" | "bad";

export interface Said {
  text: string;
  tone: Tone;
}

const briefLengthMax = 240;

export const fullTime = (at: number): string =>
  `${dayOf(at)} ${clockTime(at)}.${String(new Date(at).getMilliseconds()).padStart(3, "0")}`;

export function dueIn(ms: number): string {
  const seconds = Math.ceil(ms / 1_000);
  if (seconds <= 0) return "due";
  if (seconds < 120) return `in ${seconds} s`;
  return seconds < 7_200 ? `in ${Math.round(seconds / 60)} min` : `in ${Math.round(seconds / 3_600)} h`;
}

/** A value on one line. */
export function brief(value: unknown): string {
  const text = JSON.stringify(value) ?? "unset";
  return text.length > briefLengthMax ? `${text.slice(0, briefLengthMax)}…` : text;
}

export function standing({ status, state, problem }: ActorSummary): Said {
  if (status === "setAside") return { text: "set aside", tone: "bad" };
  if (status === "restarting") return { text: "restarting", tone: "warn" };
  if (status === "ended") return { text: "ended", tone: "quiet" };
  return { text: state || "running", tone: problem === null ? "good" : "warn" };
}

const sentence = (cause: string | null): string => (cause ?? "").trim().replace(/[^.!?]$/, "$&.");

export function problemOf({ status, problem, restartAt }: ActorSummary, now: number): Said | null {
  if (status === "setAside")
    return { text: `Set aside: ${sentence(problem)} \`clt agent recover\` restarts it.`, tone: "bad" };
  if (restartAt === null) return problem === null ? null : { text: `Held up: ${problem}`, tone: "warn" };
  const cause = problem === null ? "Restarting with a sibling." : `Crashed: ${sentence(problem)}`;
  return { text: `${cause} Its restart is ${dueIn(restartAt - now)}.`, tone: "warn" };
}

export function tally(actors: Iterable<ActorSummary>): string {
  const all = [...actors];
  const ended = all.filter(({ status }) => status === "ended").length;
  const restarts = all.reduce((sum, actor) => sum + actor.restarts, 0);
  return [`${all.length - ended} live`, ended > 0 && `${ended} ended`, counted(restarts, "restart")]
    .filter(Boolean)
    .join(" · ");
}

export function supervision({ actor, policy }: ActorView): string {
  const restarts = counted(actor.restarts, "restart");
  if (!policy) return restarts;
  const strategy = policy.strategy.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  const then = policy.onExhausted === "escalate" ? "escalates" : "set aside";
  return `${restarts} · ${strategy}, up to ${policy.restartsMax} in ${policy.windowMs / 1_000} s, then ${then}`;
}

/** `nameOf` turns an actor's id into what the tree calls it. */
export function sourceOf({ source, actor }: Step, nameOf: (id: string) => string): string {
  if (source?.by !== "actor") return source ? `${source.by} ${source.name}` : "";
  return source.name === actor ? "itself" : nameOf(source.name);
}

export function toneOf({ note, type }: Step): Tone {
  if (!note) return "plain";
  return type === "spawned" || type === "dismissed" ? "quiet" : type === "restarted" ? "warn" : "bad";
}

export const placeOf = ({ positions, moment }: ActorView): string =>
  moment.step ? `${positions.indexOf(moment.step.position) + 1} of ${positions.length}` : "no events";

export const noChartNote = "The journal does not say which machine this was.";

export const trimmedNote = "Earlier events are no longer in the journal.";

const bases: Record<Moment["basis"], Said & { note?: string }> = {
  live: { text: "live", tone: "good" },
  recorded: { text: "as recorded", tone: "quiet" },
  replayed: { text: "replayed", tone: "quiet" },
  otherBuild: {
    text: "replayed by another build",
    tone: "warn",
    note: "Another build of clt took these events. This one reaches the same states, but its context may differ.",
  },
  trimmed: { text: "not known", tone: "warn", note: "The events that led here are no longer in the journal." },
  abridged: { text: "not known", tone: "warn", note: "An event that led here was too large for the journal to keep." },
  large: { text: "not known", tone: "warn", note: "It was too large for the journal to keep." },
  diverged: {
    text: "not known",
    tone: "warn",
    note: "Replayed by this build of clt, these events do not lead where the journal says that they did.",
  },
  unrecorded: { text: "not known", tone: "warn", note: "The version of clt that took this event kept only the event." },
};

export const basisOf = ({ basis }: Moment): Said & { note?: string } => bases[basis];
