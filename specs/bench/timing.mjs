import { spawnSync } from "node:child_process";
import { cltPath } from "../support/world.mjs";

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Runs Node to its end with its output read through a pipe, and returns `{ ms, stdout, stderr }`. */
export function timeNode(world, args) {
  const options = { cwd: world.cwd, env: world.env, stdio: ["ignore", "pipe", "pipe"], maxBuffer: Infinity };
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, args, options);
  const ms = performance.now() - start;
  if (status !== 0) throw new Error(`node ${args.join(" ")} exited with ${status}: ${stderr}`);
  return { ms, stdout: String(stdout), stderr: String(stderr) };
}

export const timeClt = (world, args) => timeNode(world, [cltPath, ...args]);

/**
 * The median of `sample()`, which gives milliseconds, as a multiple of `node -e 0`. The two take turns, so a busy
 * machine slows both.
 */
export async function inNodeStarts(world, sample, { samples = 31, warmUps = 2 } = {}) {
  const pairs = [];
  for (let at = 0; at < warmUps + samples; at++) pairs.push([timeNode(world, ["-e", "0"]).ms, await sample(at)]);
  const [nodeMs, ms] = [0, 1].map((side) => median(pairs.slice(warmUps).map((pair) => pair[side])));
  return { figure: ms / nodeMs, note: `${ms.toFixed(1)} ms; N = ${nodeMs.toFixed(1)} ms` };
}
