/** A patch, file by file. Its rows are drawn as they come near, so that a long one opens as quickly as a short one. */
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { diffRows, linesByPlace, type DiffRow, type LineRow } from "../../../actors/operations/review/patch.ts";
import { counted } from "../../wording.ts";
import { tooLong } from "../patches.ts";
import { LineComment, type Comment, type Comments } from "./comments.tsx";

const rowsPerStretch = 100;
const rowPx = 20;
const aheadPx = 1_200;
const signs = { added: "+", removed: "−", same: " " };

type File = Extract<DiffRow, { kind: "file" }> & { stretches: DiffRow[][] };

export function readPatch(patch: string) {
  const rows = diffRows(patch);
  const files: File[] = [];
  for (const row of rows) {
    const stretches = files.at(-1)?.stretches ?? [];
    if (row.kind === "file") files.push({ ...row, stretches: [] });
    else if (row.kind === "remark" && !row.text) continue;
    else if ((stretches.at(-1)?.length ?? Infinity) < rowsPerStretch) stretches.at(-1)?.push(row);
    else stretches.push([row]);
  }
  const lines = linesByPlace(rows);
  const unshown = rows.filter(({ kind, text }) => kind === "remark" && text === tooLong).length;
  return { files, unshown, lines, places: new Map([...lines].map(([place, row]) => [row, place])) };
}

export type Patch = ReturnType<typeof readPatch>;

/** Whether the line that it was made on is still there. */
export const holds = ({ place, line }: Comment, { lines }: Patch): boolean => lines.get(place)?.text === line;

/** Characters that would reorder or hide what a reviewer reads are spelled out. */
const visible = (text: string): string =>
  text.replace(
    /(?!\t)[\p{Cc}\p{Bidi_Control}\u200b]/gu,
    (one) => `⟨U+${one.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}⟩`,
  );

interface StretchProps {
  rows: DiffRow[];
  isFirst: boolean;
  draw: (row: DiffRow) => JSX.Element;
  /** What it shows changes only with this. */
  version: string;
}

function Stretch({ rows, isFirst, draw, version }: StretchProps) {
  const [isNear, setNear] = useState(isFirst);
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (isNear || !element.current) return;
    const root = element.current.closest(".scroller");
    const observer = new IntersectionObserver((seen) => seen.some((one) => one.isIntersecting) && setNear(true), {
      root,
      rootMargin: `${aheadPx}px`,
    });
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [isNear]);
  const drawn = useMemo(() => isNear && rows.map(draw), [isNear, rows, version]);
  return (
    <div ref={element} style={{ minHeight: `${rows.length * rowPx}px` }}>
      {drawn}
    </div>
  );
}

const Counts = ({ added, removed }: { added: number; removed: number }) =>
  added + removed === 0 ? null : (
    <span class="counts">
      <span class="good">+{added}</span> <span class="bad">−{removed}</span>
    </span>
  );

/** Arrows go from line to line, and brackets from file to file. */
function onKeyDown(event: KeyboardEvent): void {
  const [pane, from] = [event.currentTarget as HTMLElement, event.target as HTMLElement];
  const by = { ArrowDown: 1, j: 1, "]": 1, ArrowUp: -1, k: -1, "[": -1 }[event.key];
  if (!by || from.closest(".comment") || event.ctrlKey || event.metaKey || event.altKey) return;
  const isByFile = event.key === "[" || event.key === "]";
  const stops = [
    ...pane.querySelectorAll<HTMLElement>(isByFile ? ".file > summary" : ".file > summary, .file[open] button.number"),
  ];
  const current = isByFile ? from.closest(".file")?.querySelector("summary") : from;
  const next = stops[stops.indexOf(current as HTMLElement) + by];
  if (!next) return;
  event.preventDefault();
  if (isByFile) next.parentElement?.scrollIntoView();
  next.focus();
}

/** Without `comments`, it is only to be read. */
export function Diff({
  patch,
  comments,
  children,
}: {
  patch: Patch;
  comments?: Comments;
  children?: JSX.Element | false;
}) {
  const { files, unshown, places } = patch;
  const [open, setOpen] = useState<LineRow | null>(null);
  const pane = useRef<HTMLDivElement>(null);
  // A stretch that is not drawn again must still change the newest comments.
  const latest = useRef(comments);
  latest.current = comments;
  const commented = new Map<DiffRow, Comment>(
    comments?.all.flatMap((one) => {
      const row = patch.lines.get(one.place);
      return row && holds(one, patch) ? [[row, one] as const] : [];
    }),
  );

  function draw(row: DiffRow): JSX.Element {
    if (!("line" in row))
      return (
        <div class={`code ${row.kind}`}>
          {row.kind === "hunk" && "⋯ "}
          {visible(row.text)}
        </div>
      );
    const place = comments && places.get(row);
    const comment = commented.get(row);
    const toggle = (isOpen: boolean) => {
      if (!isOpen) pane.current?.querySelector<HTMLElement>(".code.open .number")?.focus();
      setOpen(isOpen ? row : null);
    };
    // The whole line is the target, unless the click ends a selection of its text.
    const onClick = (event: MouseEvent) =>
      place && ((event.target as Element).matches(".number") || getSelection()?.isCollapsed !== false) && toggle(true);
    return (
      <div>
        <div class={`code ${row.kind}${row === open ? " open" : ""}`} onClick={onClick}>
          {place ? (
            <button
              type="button"
              class="number"
              tabIndex={-1}
              aria-label={`Comment on ${row.kind === "same" ? "" : `${row.kind} `}line ${row.line}: ${row.text.slice(0, 200)}`}
            >
              {row.line}
            </button>
          ) : (
            <span class="number">{row.line}</span>
          )}
          <span class="sign">{signs[row.kind]}</span>
          <span class="text">{visible(row.text)}</span>
        </div>
        {place && (comment || row === open) && (
          <LineComment
            comment={comment ?? { place, line: row.text, text: "" }}
            isOpen={row === open}
            put={(one) => latest.current?.put(one)}
            setOpen={toggle}
          />
        )}
      </div>
    );
  }

  const marked = [...commented.keys(), ...(open ? [open] : [])];
  const versionOf = (rows: DiffRow[]): string =>
    JSON.stringify([
      !!comments,
      marked.filter((row) => rows.includes(row)).map((row) => [rows.indexOf(row), row === open, commented.get(row)]),
    ]);
  const sum = (kind: "added" | "removed") => files.reduce((all, file) => all + file[kind], 0);
  let drawnAtOnce = 0;
  return (
    <div class="diff scroller" ref={pane} onKeyDown={onKeyDown}>
      {children}
      <p class="meta summary">
        <strong>{files.length > 0 ? `${counted(files.length, "file")} changed` : "No file has changed"}</strong>
        <Counts added={sum("added")} removed={sum("removed")} />
        {comments && files.length > 0 && <span>Pick a line to comment on it.</span>}
      </p>
      {unshown > 0 && (
        <p class="notice warn">
          Too long to show or count here: {counted(unshown, "file")}. <code>clt diff</code> has every line.
        </p>
      )}
      {files.map((file, at) => (
        <details key={`${at} ${file.text}`} class="file" open>
          <summary>
            <code class="grow">{visible(file.text)}</code>
            <Counts {...file} />
          </summary>
          {file.stretches.map((rows) => (
            <Stretch
              rows={rows}
              isFirst={(drawnAtOnce += rows.length) <= rowsPerStretch}
              draw={draw}
              version={versionOf(rows)}
            />
          ))}
        </details>
      ))}
    </div>
  );
}
