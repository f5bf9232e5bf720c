import { statuses, type Place } from "../../../machines/rules/task.ts";
import type { Call } from "../operation.ts";
import type { InputOf } from "./index.ts";
import { asPerson } from "./person.ts";

export interface Expanded {
  status: Place;
  folder: string;
  tasks: number;
  /** False if it was a folder already. */
  expanded: boolean;
  backup: string | null;
}

export const expand = ({ status }: InputOf<"expand">, call: Call): Promise<Expanded[]> =>
  asPerson(call, "expand", ({ editor }) =>
    (status ? [status] : statuses).map((status) => {
      const shelf = editor.board.top;
      const expanded = !shelf.column(status).location.isFolder;
      const backup = editor.expand(shelf, status);
      const { location, size } = shelf.column(status);
      return { status, folder: location.path, tasks: size, expanded, backup };
    }),
  );
