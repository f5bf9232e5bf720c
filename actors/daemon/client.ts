import { Failure } from "../../runtime/errors.ts";
import type { Call } from "../operations/operation.ts";

export const callDaemon: (name: string, input: unknown, call: Call<unknown>) => Promise<unknown> = (name) =>
  Promise.reject(new Failure("unavailable", `\`clt ${name}\` needs the daemon, which this build lacks.`));
