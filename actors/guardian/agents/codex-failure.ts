/** Tells a failure of the task from Codex being out of reach. Its stream has only prose; its transcript has the codes. */
import { join } from "node:path";
import * as z from "zod/mini";
import type { Pause } from "../../../machines/rules/status.ts";
import { listFolder } from "../../../runtime/files.ts";
import { fileSource, tailOf } from "../../../runtime/lines.ts";
import type { Agent } from "./agent.ts";

const transcriptTailBytes = 64 << 10;
const dayMs = 86_400_000;

const window = z.nullish(z.object({ used_percent: z.number(), resets_at: z.nullish(z.number()) }));

const entry = z.object({
  payload: z.discriminatedUnion("type", [
    z.object({ type: z.literal("token_count"), rate_limits: z.object({ primary: window, secondary: window }) }),
    z.object({
      type: z.literal("task_complete"),
      error: z.object({ message: z.string(), codex_error_info: z.unknown() }),
    }),
  ]),
});

/** The first 48 bits of a thread's id are its start time, which gives the folder but for the time zone. */
function findTranscript(home: string, thread: string): string | undefined {
  const startedAt = parseInt(thread.replace("-", "").slice(0, 12), 16);
  const days = [0, -dayMs, dayMs].map((shift) =>
    new Date(startedAt + shift).toISOString().slice(0, 10).replaceAll("-", "/"),
  );
  const paths = days.flatMap((day) =>
    listFolder(join(home, "sessions", day)).map((name) => join(home, "sessions", day, name)),
  );
  return paths.find((path) => path.endsWith(`${thread}.jsonl`));
}

async function readTranscript(path: string, message: string): Promise<{ code: string; resetsAt: number | null }> {
  const found = { code: "", resetsAt: null as number | null };
  for (const line of (await tailOf(fileSource(path), transcriptTailBytes)).split("\n")) {
    let payload;
    try {
      ({ payload } = entry.parse(JSON.parse(line)));
    } catch {
      continue;
    }
    if (payload.type === "task_complete") {
      found.code = payload.error.message === message ? JSON.stringify(payload.error.codex_error_info ?? "") : "";
    } else {
      const spent = Object.values(payload.rate_limits).flatMap(
        (one) => (one && one.used_percent >= 100 && one.resets_at) || [],
      );
      found.resetsAt = spent.length > 0 ? Math.max(...spent) * 1_000 : null;
    }
  }
  return found;
}

type Cause = Exclude<Pause["cause"], "missing"> | "context";

/** Each with a pattern for the transcript's code, and one for the message, which counts only if no code fits. */
const causes: [Cause, RegExp, RegExp][] = [
  ["limit", /usage_limit|quota/, /hit your usage limit|quota exceeded|out of credits/i],
  ["context", /context_window/, /ran out of room in the model's context window/],
  [
    "login",
    /unauthorized|"http_status_code":401/,
    /^unexpected status 401|log in again|sign in again|^Missing environment variable/i,
  ],
  [
    "outage",
    /server_error|overloaded|rate_limit|"http_status_code":(null|408|429|5\d\d)/,
    /^stream disconnected|^connection failed|^(unexpected status|exceeded retry limit, last status:) (408|429|5\d\d)|experiencing high demand|at capacity|timed out/i,
  ],
];

const explanations = {
  limit: "Codex has reached its usage limit.",
  outage: "Codex cannot reach its model.",
  login: "Codex is not logged in; run `codex login`.",
};

export const diagnoseCodex: Agent["diagnose"] = async ({ result, session }, stderr, home) => {
  if (result?.kind !== "failed") {
    return stderr.includes("no rollout found for thread id")
      ? { kind: "sessionLost", detail: "its session is gone" }
      : null;
  }
  const { text } = result;
  const transcript = home !== null && session !== null ? findTranscript(home, session) : undefined;
  const { code, resetsAt } = transcript ? await readTranscript(transcript, text) : { code: "", resetsAt: null };
  const [cause] =
    causes.find(([, byCode]) => byCode.test(code)) ?? causes.find(([, , byText]) => byText.test(text)) ?? [];
  if (cause === undefined) return { kind: "failed", detail: text };
  if (cause === "context") return { kind: "sessionLost", detail: text };
  return {
    kind: "unavailable",
    cause,
    detail: `${explanations[cause]} It said: ${text}`,
    resetsAt: cause === "limit" ? resetsAt : null,
  };
};
