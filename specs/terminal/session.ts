/** The real program on a terminal, read as a person reads it: by columns, cards and the selection. */
import { expect } from "vitest";
import { scene } from "../runs/scene.ts";
import { cltOnTerminal } from "../support/terminal.mjs";

const cardRow = /^│([▌ ])[○◌●◆✗‖✓?] (.*?)\s*│$/;

export function readable(terminal) {
  /** The rows of the column whose top border holds `title`. */
  const rowsOf = (title: string): string[] => {
    const top = terminal.lines()[1];
    const at = top.indexOf(` ${title}`);
    if (at < 0) throw new Error(`No column is called ${title}`);
    const rows = terminal.region(top.lastIndexOf("╭", at), top.indexOf("╮", at) + 1).slice(2);
    return rows.slice(
      0,
      rows.findIndex((row) => row.startsWith("╰")),
    );
  };
  /** The first row of each card. */
  const column = (title: string): string[] => rowsOf(title).flatMap((row) => cardRow.exec(row)?.[2] ?? []);
  const selected = (): string | undefined => /▌[○◌●◆✗‖✓?] (.*?)\s*│/.exec(terminal.text())?.[1];
  const eventually = (check: () => void, what: unknown) =>
    terminal.until(() => (check(), true), { what: JSON.stringify(what) });
  return Object.assign(terminal, {
    column,
    selected,
    /** Waits until each of these columns holds exactly these cards. */
    holds: (columns: Record<string, string[]>) =>
      eventually(
        () => expect(Object.fromEntries(Object.keys(columns).map((title) => [title, column(title)]))).toEqual(columns),
        columns,
      ),
    selects: (title: string | undefined) => eventually(() => expect(selected()).toBe(title), { selected: title }),
    /** Runs the selected task. The news of that would cover the hints for five seconds, so an idle key clears it. */
    async runs() {
      terminal.press("x", "y");
      await terminal.shows('Started "');
      terminal.press("z");
    },
    /** Types a line into the prompt that `key` opens. */
    enter: (key: string, text: string) => (terminal.press(key), terminal.type(text), terminal.press("Enter")),
  });
}

/** A scene in which `open` shows the board of its project. `terminal` is for `cltOnTerminal`. */
export async function openable({ terminal = {}, ...options }: Record<string, unknown> = {}) {
  const made = await scene(options);
  const open = async (more = {}) => {
    const board = readable(
      cltOnTerminal(made.w, [], { cwd: made.p.root, columns: 120, rows: 30, ...(terminal as object), ...more }),
    );
    await board.shows("? help");
    return board;
  };
  return { ...made, open };
}

export async function opened(options?: Record<string, unknown>) {
  const made = await openable(options);
  return { ...made, board: await made.open() };
}
