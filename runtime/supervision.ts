/** What to do about a crash. A crash is a throw; a failed piece of work is an ordinary event. */

export interface ChildSpec {
  /** Which siblings restart with a child that crashed: none, all, or those started after it. */
  strategy: "oneForOne" | "oneForAll" | "restForOne";
  restartsMax: number;
  windowMs: number;
  /** The wait before the first restart. It doubles with each further one in the window. */
  backoffMs: number;
  /** Once the budget is spent: set only this actor aside, or its parent too. */
  onExhausted: "setAside" | "escalate";
}

export type Verdict = { type: "restart"; at: number; crashes: number[] } | { type: "setAside" | "escalate" };

export function judge(spec: ChildSpec, earlier: readonly number[], now: number): Verdict {
  const crashes = [...earlier.filter((at) => now - at < spec.windowMs), now];
  if (crashes.length > spec.restartsMax) return { type: spec.onExhausted };
  return { type: "restart", at: now + spec.backoffMs * 2 ** (crashes.length - 1), crashes };
}

/** `siblings` are in start order and include `crashed`. */
export function restartGroup(spec: ChildSpec, crashed: string, siblings: () => string[]): string[] {
  if (spec.strategy === "oneForOne") return [crashed];
  const all = siblings();
  return spec.strategy === "oneForAll" ? all : all.slice(all.indexOf(crashed));
}
