/** Tells the sources what they are owed. */
import { createHash } from "node:crypto";
import type { TaskStatus } from "../../machines/rules/status.ts";
import { explain, Failure } from "../../runtime/errors.ts";
import { takeLock } from "../../runtime/lock.ts";
import { redactor } from "../redact.ts";
import { projectPath } from "../state/paths.ts";
import { oneLine } from "./neutral.ts";
import { debtsOf, readLedger, writeLedger, type Attempts, type Debt } from "./owed.ts";
import { withKeyOf, type Source } from "./source.ts";
import { trackerFor } from "./trackers/index.ts";
import { RateLimited, type Reach } from "./trackers/tracker.ts";

const limits = { firstPauseMs: 2_000, longestPauseMs: 3_600_000, failures: 80, message: 4_000 } as const;

type Sender = Pick<Reach, "root" | "env" | "signal">;

/** Others are mended by time, a new key or a better network. */
const isFinal = ({ code }: Failure): boolean => code === "refused";

const unseen = "Its command was started, and has not been seen to end. It may have been sent.";

function afterFailure({ source, failures: earlier }: Debt, error: Failure, problem: string): Attempts {
  const failures = earlier + 1;
  if (error.code === "unfinished" && source.kind === "command") return { state: "unsure", failures, problem };
  if (isFinal(error) || failures >= limits.failures) return { state: "refused", failures, problem };
  if (error instanceof RateLimited) return { state: "owed", failures, problem, retryAt: error.until, limited: true };
  const retryAt = Date.now() + Math.min(limits.firstPauseMs * 2 ** earlier, limits.longestPauseMs);
  return { state: "owed", failures, problem, retryAt };
}

async function attempt(debt: Debt, sender: Sender): Promise<Attempts> {
  const { source, issue, deed, failures } = debt;
  const redact = redactor(withKeyOf(source, sender.env));
  const key = createHash("sha256").update(debt.key).digest("hex").slice(0, 16);
  try {
    const tracker = trackerFor(source, { ...sender, patienceMs: 0, warn() {} });
    await tracker[deed](issue, { key, text: oneLine(redact(debt.text), limits.message) });
    return { state: "sent", failures };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return afterFailure(debt, error, oneLine(redact(explain(error)), 500));
  }
}

/**
 * Returns the debts as they stand afterwards, those just sent included; or null if another process is at it.
 * With `insist`, it does not wait out its own backoff, and tries again what was refused or is unsure.
 */
export async function writeBack(sender: Sender, live: readonly TaskStatus[], insist = false): Promise<Debt[] | null> {
  const { root, signal } = sender;
  if (debtsOf(root, live).length === 0) return [];
  const release = takeLock(projectPath(root, "intake", "sending.lock"));
  if (!release) return null;
  try {
    const ledger = readLedger(root);
    const debts = debtsOf(root, live);
    const isWaiting = ({ state, retryAt = 0 }: Debt) => state === "owed" && retryAt > Date.now();
    /** By source, until when it has asked to be left alone; and by task, until when an earlier deed is put off. */
    const held = new Map<Source | string, number>();
    const hold = (debt: Debt) => isWaiting(debt) && held.set(debt.limited ? debt.source : debt.task, debt.retryAt ?? 0);
    for (const debt of debts) if (debt.limited) hold(debt);
    for (const [at, debt] of debts.entries()) {
      const heldUntil = held.get(debt.source) ?? held.get(debt.task);
      if (heldUntil !== undefined) debts[at] = { ...debt, retryAt: heldUntil };
      else if (!insist && (isWaiting(debt) || debt.state !== "owed")) hold(debt);
      else if (!signal.aborted) {
        // A service can be asked whether it has a write, but a command cannot.
        if (debt.source.kind === "command")
          writeLedger(root, { ...ledger, [debt.key]: { state: "unsure", failures: debt.failures, problem: unseen } });
        const attempts = (ledger[debt.key] = await attempt(debt, sender));
        writeLedger(root, ledger);
        hold((debts[at] = { ...debt, problem: undefined, retryAt: undefined, limited: undefined, ...attempts }));
      }
    }
    return debts;
  } finally {
    release();
  }
}
