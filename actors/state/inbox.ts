/** The one way in which `clt`, called inside a run, changes anything. */
import { join } from "node:path";
import type { Message } from "../../machines/rules/mail.ts";
import { Failure, messageOf } from "../../runtime/errors.ts";
import { writeJson } from "../../runtime/files.ts";

export interface RunCaller {
  /** `<task id>/<generation>`, from `CLT_RUN`. */
  run: string;
  /** From `CLT_INBOX`. */
  inbox: string;
}

export function post({ run, inbox }: RunCaller, message: Message): void {
  try {
    writeJson(join(inbox, `${Date.now()}-${Math.random().toString(36).slice(2, 10)}.json`), { run, message });
  } catch (error) {
    const hint = "Say it in your final message instead.";
    throw new Failure("denied", `This run may not write to its inbox: ${messageOf(error)}`, hint);
  }
}
