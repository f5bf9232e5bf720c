import type { Input } from "../operation.ts";
import type { params } from "./index.ts";

export type InputOf<Name extends keyof typeof params> = Input<(typeof params)[Name]>;
