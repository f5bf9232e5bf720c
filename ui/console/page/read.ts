/** Keeps the answer of a call that only looks up to date, for as long as a component shows it. */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { explain } from "../../../actors/operations/terms.ts";
import { call } from "../../web/page/console.ts";
import type { CallInput, CallName, CallResult } from "../terms.ts";
import { codeOf, live } from "./live.ts";

export interface Reading<T> {
  /** The last answer, which outlasts any failure but the loss of the board itself. */
  data?: T;
  problem?: { code: string; text: string };
}

interface Options {
  project?: string;
  /** It is read again when this changes; by default, whenever the project may have. */
  version?: unknown;
  /** What it is about, if the last answer should show while another input is tried. */
  subject?: string;
  /** Costly, and so left until quicker readings are through, and repeated less often. */
  slow?: true;
  /** Not even its first reading is urgent. */
  late?: boolean;
}

const slowRestMs = 300;
const slowShare = 5;

export function useRead<N extends CallName>(
  name: N,
  input: CallInput<N> | null,
  options: Options = {},
): Reading<CallResult<N>> {
  const { project, slow } = options;
  const asked = JSON.stringify(input);
  const subject = `${name} ${project} ${options.subject ?? asked}`;
  const version = options.version ?? (project === undefined ? live.changes : live.versions[project]);
  const [shown, show] = useState<Reading<CallResult<N>> & { subject?: string }>({});
  const latest = useRef(input);
  const request = useRef(() => {});
  latest.current = input;

  useLayoutEffect(() => {
    let [isBusy, isWanted, isOver, restMs] = [false, false, false, options.late ? slowRestMs : 0];
    async function read(): Promise<void> {
      for (isBusy = true; isWanted && !isOver;) {
        if (restMs > 0) await new Promise((resolve) => setTimeout(resolve, restMs));
        isWanted = false;
        if (latest.current === null || isOver) break;
        const start = performance.now();
        const answer = await call(name, latest.current, { project }).then(
          (data) => ({ data, problem: undefined }),
          (error: unknown) => ({ problem: { code: codeOf(error), text: explain(error) } }),
        );
        if (slow) restMs = slowRestMs + (performance.now() - start) * slowShare;
        // The page as a whole says that it is offline.
        if (isOver || answer.problem?.code === "closed") continue;
        const hasGone = answer.problem?.code === "no-board";
        show((last) => ({ ...(last.subject === subject && !hasGone && last), ...answer, subject }));
      }
      isBusy = false;
    }
    request.current = () => {
      isWanted = true;
      if (!isBusy) void read();
    };
    return () => void (isOver = true);
  }, [subject]);
  useLayoutEffect(() => request.current(), [subject, asked, version, live.offline === null]);

  return shown.subject === subject ? shown : {};
}
