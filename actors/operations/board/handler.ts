import type { Call, Input } from "../operation.ts";
import type { params } from "./index.ts";

export type InputOf<Name extends keyof typeof params> = Input<(typeof params)[Name]>;

/** A board command's only progress is a warning. */
export type BoardCall = Call<string>;
