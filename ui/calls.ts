/** How the terminal board and the console call the table of operations, with each one's types. */
import type { Call, Input, Operation } from "../actors/operations/operation.ts";
import { admit, dispatch, type groups } from "../actors/operations/table.ts";
import { errnoOf, Failure, messageOf } from "../actors/operations/terms.ts";
import { callFrom } from "./cli/locate.ts";

type Merged<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;
type Table = Merged<(typeof groups)[keyof typeof groups]>;
type Handler<N extends Name> = Awaited<ReturnType<Table[N]["load"]>>;

export type Name = keyof Table;
export type InputOf<N extends Name> = Input<Table[N]["params"]>;
export type ResultOf<N extends Name> = Awaited<ReturnType<Handler<N>>>;

export interface Caller extends Partial<Pick<Call<unknown>, "signal" | "progress" | "warn">> {
  root: string;
}

const callOf = ({ root, progress, signal, warn = () => {} }: Caller): Call<unknown> =>
  Object.assign(callFrom({ root, cwd: root, run: null }, progress, signal), { warn });

/** As the command of that name would: here, or in the daemon, which is then started if need be. */
export async function act<N extends Name>(name: N, given: InputOf<N>, caller: Caller): Promise<ResultOf<N>> {
  return (await dispatch(name, given, callOf(caller))) as ResultOf<N>;
}

/** For an operation that only reads. Unlike its command, it leaves a dead daemon alone. */
export async function look<N extends Name>(name: N, given: InputOf<N>, caller: Caller): Promise<ResultOf<N>> {
  const call = callOf(caller);
  const { operation, input }: { operation: Operation; input: never } = admit(name, given, call) as never;
  return (await operation.load())(input, Object.assign(call, { onlyLooks: true as const })) as ResultOf<N>;
}

/** The cause and the next step. A bug is said to be one, and does not take the board and a half-typed task with it. */
export function explain(error: unknown): string {
  if (error instanceof Failure) return [error.message, error.hint].filter(Boolean).join(" ");
  return errnoOf(error) ? messageOf(error) : `${messageOf(error)} (This is a bug in clt.)`;
}
