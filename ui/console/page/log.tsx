/** A run's output, which follows its end until the person scrolls away. Only the end is ever fetched or held. */
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { LogLine } from "../../../actors/guardian/run-log.ts";
import { explain, type TaskStatus } from "../../../actors/operations/terms.ts";
import { call } from "../../web/page/console.ts";
import { codeOf, live } from "./live.ts";
import { Action, Problem } from "./parts.tsx";

const tails = [300, 1_000, 5_000] as const;
const heldMin = 2_000;
const lineCharactersMax = 4_000;
const nearEndPx = 40;

// eslint-disable-next-line no-control-regex
const escapes = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))/g;

/** As a terminal would leave it: a progress bar's last state, without its colours. */
const plain = (text: string): string =>
  (text.length > lineCharactersMax ? `${text.slice(0, lineCharactersMax)}…` : text)
    .replace(escapes, "")
    .replace(/^.*\r(?=.)/s, "");

interface Output {
  lines: LogLine[];
  /** How many lines have been dropped from the start, which keeps each line's key. */
  dropped: number;
  /** Whether the run may have printed more before the first. */
  isCut: boolean;
  problem?: string;
}

function useOutput(project: string, id: string, run: number | undefined, tail: number, stage: string): Output | null {
  const [output, show] = useState<Output | null>(null);
  useLayoutEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    let [held, frame]: [Output | null, number] = [null, 0];
    function progress(lines: LogLine[]): void {
      if (signal.aborted) return;
      const all = held ? held.lines.concat(lines) : lines;
      const over = Math.max(all.length - Math.max(tail, heldMin), 0);
      const isCut = held ? held.isCut || over > 0 : lines.length >= tail;
      held = { lines: all.slice(over), dropped: (held?.dropped ?? 0) + over, isCut };
      frame ||= requestAnimationFrame(() => ((frame = 0), show(held)));
    }
    call("logs", { task: { id }, run, tail, follow: true }, { project, signal, progress }).catch((error: unknown) => {
      if (!signal.aborted && codeOf(error) !== "closed")
        show({ lines: [], dropped: 0, isCut: false, problem: explain(error) });
    });
    return () => (leaving.abort(), cancelAnimationFrame(frame));
  }, [project, id, run, tail, stage, live.offline === null]);
  return output;
}

export function Log({
  project,
  id,
  started,
  runs,
}: {
  project: string;
  id: string;
  started: TaskStatus | null;
  runs: number[];
}) {
  const [run, setRun] = useState<number>();
  const [tail, setTail] = useState<number>(tails[0]);
  const [follows, setFollows] = useState(true);
  const newest = useOutput(project, id, run, tail, `${started?.generation} ${started?.phase}`);
  const pane = useRef<HTMLDivElement>(null);
  // Lines that are being read must not slide away as old ones are dropped.
  const resting = useRef(newest);
  if (follows || newest?.dropped === 0) resting.current = newest;
  const output = resting.current;
  const longer = tails.find((one) => one > tail);

  /** How far from the end the person was on asking for earlier lines, which then come in above. */
  const place = useRef<number | null>(null);
  function showEarlier(more: number): void {
    place.current = pane.current && pane.current.scrollHeight - pane.current.scrollTop;
    setTail(more);
  }

  useLayoutEffect(() => {
    const fromEnd = follows ? 0 : place.current;
    if (fromEnd !== null) pane.current?.scrollTo({ top: pane.current.scrollHeight - fromEnd });
    place.current = null;
  }, [output, follows]);
  const lines = useMemo(
    () =>
      output?.lines.map(({ kind, text }, at) => (
        <p key={output.dropped + at} class={kind}>
          {plain(text)}
        </p>
      )),
    [output],
  );
  const onScroll = ({ currentTarget }: Event) => {
    const { scrollHeight, scrollTop, clientHeight } = currentTarget as Element;
    setFollows(scrollHeight - scrollTop - clientHeight < nearEndPx);
  };

  return (
    <>
      {runs.length > 1 && (
        <div class="toolbar">
          <select
            aria-label="Run"
            onInput={(event) => (setRun(Number(event.currentTarget.value) || undefined), setFollows(true))}
          >
            <option value="">Latest run</option>
            {runs.slice(1).map((one) => (
              <option key={one} value={one}>
                Run {one}
              </option>
            ))}
          </select>
        </div>
      )}
      <Problem text={output?.problem} />
      <div
        class="log scroller"
        ref={pane}
        role="log"
        aria-live="off"
        aria-label="Output"
        tabIndex={0}
        onScroll={onScroll}
      >
        {output?.isCut &&
          (longer ? (
            <Action does={() => showEarlier(longer)}>Show earlier lines</Action>
          ) : (
            <p class="quiet">For all of it: clt logs {id}</p>
          ))}
        <div>{lines}</div>
        {!output?.lines.length && <p class="quiet">{output ? "No output yet." : "Loading…"}</p>}
      </div>
      {!follows && (
        <div class="follow">
          <Action does={() => setFollows(true)}>Go to the end</Action>
        </div>
      )}
    </>
  );
}
