/** A task's changes, and the verdict on them. A verdict names the patch that shows, and is refused for any other. */
import { useMemo, useState } from "preact/hooks";
import { counted } from "../../wording.ts";
import type { TaskView } from "../cards.ts";
import { act, quoted, say, sayHowItEnded } from "./acts.ts";
import { useComments, type Comments } from "./comments.tsx";
import { confirm, Dialog, TextField } from "./dialog.tsx";
import { Diff, holds, readPatch, type Patch } from "./diff.tsx";
import { useKept } from "./kept.ts";
import { live } from "./live.ts";
import { Action, Empty, Pending, useMedia } from "./parts.tsx";
import { useRead } from "./read.ts";
import { href } from "./route.ts";

/** What `diff` fails with when there is rightly nothing to show, as for a gate outside a repository. */
const nothingToShow = ["no-repository", "not-found"];

/** While `isHeld`, the diff that a person is reading is not swapped for a newer one until they ask. */
export function useHeld<T extends { revision: string }>(newest: T | undefined, isHeld: boolean) {
  const [held, hold] = useState<T>();
  if (isHeld && newest && !held) hold(newest);
  const shown = held ?? newest;
  return { shown, isBehind: shown?.revision !== newest?.revision, release: () => hold(undefined) };
}

export const Behind = ({ release }: { release: () => void }) => (
  <div class="notice warn toolbar" role="alert">
    <p class="grow">There are newer changes than these.</p>
    <Action does={release}>Show them</Action>
  </div>
);

interface Verdict {
  project: string;
  id: string;
  task: TaskView;
  expect: string | undefined;
  comments: Comments;
}

function Reject({
  verdict,
  patch,
  onClose,
  onSent,
}: {
  verdict: Verdict;
  patch: Patch;
  onClose: () => void;
  onSent: () => void;
}) {
  const { project, id, task, expect, comments } = verdict;
  const [text, keep] = useKept(`reject ${project} ${id}`);
  const [startOver, setStartOver] = useState(false);
  const written = comments.all.filter((one) => one.text.trim());
  async function does(): Promise<void> {
    const comment = written.filter((one) => holds(one, patch)).map(({ place, text }) => `${place}: ${text}`);
    const outdated = written
      .filter((one) => !holds(one, patch))
      .map(({ place, line, text }) => `On an earlier ${place}, "${line.trim()}": ${text}`);
    const reason = [text, ...outdated].join("\n\n");
    await act(project, "reject", { task: { id }, reason, comment, expect, startOver });
    keep("");
    comments.clear();
    onSent();
    say(`Sent ${quoted(task)} back.`);
  }
  return (
    <Dialog title={`Reject ${quoted(task)}`} submit={{ label: "Send back", does }} onClose={onClose}>
      <TextField
        label={written.length > 0 ? "Anything else that must change" : "What must change"}
        value={text}
        onText={keep}
        required={written.length === 0}
      />
      {written.map((one) => (
        <div class="comment">
          <p class="meta">
            <code class="grow">{one.place}</code>
            {!holds(one, patch) && <span class="warn">the line has changed</span>}
            <Action
              icon="close"
              tone="plain"
              label={`Remove the comment on ${one.place}`}
              does={() => comments.put({ ...one, text: "" })}
            />
          </p>
          <p class="prose">{one.text}</p>
        </div>
      ))}
      {task.type !== "gate" && !task.subtasks && (
        <label class="tick">
          <input type="checkbox" checked={startOver} onChange={(event) => setStartOver(event.currentTarget.checked)} />
          Start over, in a new session and without this work
        </label>
      )}
    </Dialog>
  );
}

function approve({ project, id, task, expect, comments }: Verdict): Promise<void> | void {
  async function does(): Promise<void> {
    const summary = await act(project, "approve", { tasks: [{ id }], expect });
    comments.clear();
    sayHowItEnded(summary, `Approved ${quoted(task)}.`);
  }
  const doubts = [
    !!task.landsWith &&
      `That also lands the ${counted(task.landsWith, "task")} beneath it in the lane ${task.lane}, which this diff does not show.`,
    comments.all.length > 0 && `The ${counted(comments.all.length, "comment")} that you wrote will not be sent.`,
  ].filter(Boolean);
  if (doubts.length === 0) return does();
  confirm(`Approve ${quoted(task)}?`, doubts.join(" "), { label: "Approve", does });
}

export function Review({
  project,
  task,
  id,
  version,
}: {
  project: string;
  task: TaskView;
  id: string;
  version: unknown;
}) {
  const isOpen = task.state === "review" || (task.landsWith !== null && task.state !== "done");
  const generation = task.started?.generation;
  const [rejected, setRejected] = useState<number>();
  const action = task.state === "running" && live.actions[project]?.[id];
  const reading = useRead(
    "diff",
    { task: { id } },
    { project, subject: `${id} ${isOpen} ${generation}`, version: JSON.stringify([version, action]), slow: true },
  );
  const { data: receipt } = useRead("receipt", useMedia("(min-width: 1180px)") ? null : { task: { id } }, {
    project,
    version,
  });
  const { shown, isBehind, release } = useHeld(reading.data, isOpen && generation !== rejected);
  const patch = useMemo(() => readPatch(shown?.diff ?? ""), [shown?.diff]);
  const comments = useComments(project, id);
  const [isRejecting, setRejecting] = useState(false);
  const isReady = shown !== undefined || nothingToShow.includes(reading.problem?.code ?? "");
  const verdict = { project, id, task, expect: shown?.revision, comments };
  const count = comments.all.length;
  return (
    <>
      {isBehind && reading.data && <Behind release={release} />}
      {isReady && task.type === "gate" && patch.files.length === 0 ? (
        <div class="scroller">
          <Empty icon="review" title="A gate, with no changes of its own">
            <span class="prose">{task.wording}</span>
          </Empty>
        </div>
      ) : isReady ? (
        <Diff patch={patch} comments={isOpen ? comments : undefined}>
          <>
            {receipt?.report && <blockquote class="prose">{receipt.report}</blockquote>}
            {receipt?.checks && (
              <p class={receipt.checks === "passed" ? "good" : "warn"}>
                {receipt.checks === "none" ? "No checks ran." : `Checks ${receipt.checks}.`}{" "}
                <code>{receipt.failedCheck}</code>
              </p>
            )}
            {!shown && <p class="notice warn">{reading.problem?.text}</p>}
          </>
        </Diff>
      ) : (
        <div class="scroller">
          <Pending reading={reading} />
        </div>
      )}
      {isOpen && (
        <footer class="verdict">
          <p class="quiet grow">
            {count > 0 && counted(count, "comment")}{" "}
            {task.landsWith !== null && task.lane !== null && (
              <a href={href({ view: "lane", project, lane: task.lane })}>See the whole lane</a>
            )}
          </p>
          <Action disabled={!isReady} does={() => setRejecting(true)}>
            Reject…
          </Action>
          <Action disabled={!isReady} icon="check" tone="primary" does={() => approve(verdict)}>
            Approve
          </Action>
        </footer>
      )}
      {isRejecting && (
        <Reject
          verdict={verdict}
          patch={patch}
          onClose={() => setRejecting(false)}
          onSent={() => (setRejected(generation), release())}
        />
      )}
    </>
  );
}
