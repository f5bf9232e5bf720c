/** What home asks of the program in a box. Whatever runs there could answer in its place, so each answer is checked. */
import * as z from "zod/mini";
import { mailBytesMax, mailPerRunMax } from "../../../../machines/rules/mail.ts";
import type { Patch } from "../../../../machines/rules/delivery.ts";
import type { Cut, ProcessSpec } from "../../../../machines/rules/process.ts";
import { isKvKey, kvLimits, type Given } from "../../../../machines/rules/thread.ts";
import type { Profile } from "../../../config/profiles.ts";
import { mailName } from "../files.ts";

export const streams = ["setup", "stdout", "stderr"];
export const chunkBytes = 1 << 20;
/** Each side says this often that it is there, and gives up on one that is silent. A broken link need not close. */
export const pulseMs = 5_000;
export const silenceMsMax = 60_000;

/** All that a box needs to know to begin one process. It is written to the disk there, so it holds no credential. */
export interface Order {
  spec: ProcessSpec;
  patch: Patch;
  /** The name of the checkout's folder, the project's place in it, and the ignore rules that no tree holds. */
  project: { name: string; prefix: string; excludes: string };
  /** Uploads: the objects of the patch, and a parcel whose paths start with `project`, `memory`, `config`, `login` or `session`. */
  pack: string;
  parcel: string;
  profile: Profile | null;
}

export interface Requests {
  /** The trees that it holds. */
  known: null;
  put: { upload: string; data: string };
  /** `env` is the runner's own table, and `key` the profile's. */
  start: { order: Order; env: Record<string, string>; key?: string };
  /** With the `stamp` of an earlier sight, it answers once something has changed. */
  look: { name: string; seen: string[]; stamp?: string };
  read: { name: string; file: string; offset: number };
  give: { given: Given };
  stop: { name: string; cut: Cut | null };
  /** Packs up what a process that has ended leaves, as the files `work` and `stranded`. */
  gather: { name: string };
  /** Removes the login that it was lent, once any new one is safe at home. */
  forget: { name: string };
  /** Ends every process of the box, and removes every login. */
  halt: { remove: boolean };
}

const short = z.string().check(z.maxLength(4_000));
const count = z.int().check(z.gte(0));
const objectId = z.string().check(z.regex(/^[\da-f]{40}([\da-f]{24})?$/));
const few = <T extends z.ZodMiniType>(item: T, max: number) => z.array(item).check(z.maxLength(max));

const sighting = z.union([
  z.object({ kind: z.enum(["unclaimed", "alive", "cancelled", "lost"]) }),
  z.object({ kind: z.literal("exited"), code: count }),
]);

const label = z.object({
  preparing: z.optional(z.literal(true)),
  traces: z.optional(few(z.object({ length: count, sum: z.number(), salt: short, digest: short }), 1_000)),
  at: z.optional(count),
  session: z.optional(z.string().check(z.regex(/^[\w-]{1,100}$/))),
  login: z.optional(short),
  provider: z.optional(short),
  pipe: z.optional(short),
});

export const answers = {
  known: few(objectId, 100),
  put: z.null(),
  start: z.null(),
  look: z.object({
    stamp: short,
    sighting,
    label: z.nullable(label),
    /** Why it will never begin. */
    obstacle: z.nullable(short),
    cut: z.nullable(z.enum(["stop", "stall", "timeout", "flood", "lingered", "budget"])),
    /** The streams, and `session/` with a path in the agent's folder. */
    files: few(z.object({ file: short, size: count }), 500),
    mail: few(
      z.object({ name: z.string().check(z.regex(mailName)), text: z.string().check(z.maxLength(mailBytesMax)) }),
      mailPerRunMax,
    ),
    /** Its value for `display`, which is of use only while it runs. */
    display: z.optional(short),
  }),
  read: z.string(),
  give: z.null(),
  stop: z.null(),
  gather: z.object({
    /** Null if it has made no work. */
    work: z.nullable(
      z.object({
        tree: objectId,
        packBytes: count,
        strandedBytes: count,
        /** Why what no commit can hold has stayed in the box. */
        stayed: z.optional(short),
      }),
    ),
    values: few(z.tuple([z.string().check(z.refine(isKvKey)), z.string()]), kvLimits.keys),
    /** The profile's login, which the agent may have renewed. */
    login: z.nullable(z.string().check(z.maxLength(1 << 20))),
  }),
  forget: z.null(),
  halt: z.null(),
} satisfies Record<keyof Requests, z.ZodMiniType>;

export type Answer<Name extends keyof Requests> = z.infer<(typeof answers)[Name]>;

export const reply = z.object({
  id: z.optional(z.int()),
  answer: z.optional(z.unknown()),
  /** `lasting` if asking again would not help. */
  error: z.optional(z.object({ message: short, lasting: z.boolean() })),
});
