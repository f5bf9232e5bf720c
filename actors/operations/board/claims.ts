import { agentNames, isDone, type Card, type Claim, type Session } from "../../../machines/rules/task.ts";
import { Failure } from "../../../runtime/errors.ts";
import { addressOf } from "../../board/shelf.ts";
import { agentSessionIn } from "../agent-session.ts";
import type { Call } from "../operation.ts";
import type { InputOf } from "./index.ts";
import { asPerson, type PersonEdit } from "./person.ts";
import type { Shown } from "./task-view.ts";

type Terms = Pick<InputOf<"claim">, "session" | "owner" | "expires">;

const unitsMs: Record<string, number> = { s: 1_000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export class Claimed {
  constructor(readonly task: Shown) {}

  toJSON(): object {
    return { ...this.task.toJSON(), claim: this.task.card.claim };
  }
}

function claimOn({ owner, expires }: Terms, { env }: Call): Omit<Claim, "generation"> {
  const [, count, unit = ""] = /^([1-9]\d{0,4})([smhd])$/.exec(expires ?? "") ?? [];
  if (expires !== undefined && !count) {
    throw new Failure("usage", `--expires must be a time such as 30m, 4h or 2d, not '${expires}'.`);
  }
  const expiresAt = count ? Math.ceil(Date.now() / 1_000) * 1_000 + Number(count) * (unitsMs[unit] ?? 0) : null;
  return { owner: owner ?? (env.USER || env.LOGNAME || null), expiresAt };
}

function sessionFor(terms: Terms, call: Call, edit: PersonEdit, card?: Card): Session | undefined {
  const [, agent = "codex", given] =
    terms.session?.match(new RegExp(`^(?:(${agentNames.join("|")}):)?(.*)$`, "s")) ?? [];
  const session = given === undefined ? agentSessionIn(call.env) : { agent, id: given };
  if (!session) return undefined;
  const { id } = session;
  if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(id)) {
    throw new Failure("invalid", `The session must be a UUID, not '${id}'.`, "Inside Codex it is $CODEX_THREAD_ID.");
  }
  const other = edit.editor.board.all().find((one) => one !== card && !isDone(one) && one.session?.id === id);
  if (!other) return session;
  const hint = `Finish that one first: clt done ${addressOf(other)}`;
  throw new Failure("claimed", `The session ${id} already belongs to "${other.title}".`, hint);
}

export const start = (input: InputOf<"start">, call: Call): Promise<Claimed> =>
  asPerson(call, "start", (edit) => {
    const claim = { ...claimOn(input, call), generation: 1 };
    const draft = {
      text: input.text.trim(),
      think: true,
      id: edit.newId(),
      session: sessionFor(input, call, edit),
      claim,
    };
    return new Claimed(edit.shown(edit.addOne("doing", draft)));
  });

export const claim = (input: InputOf<"claim">, call: Call): Promise<Claimed> =>
  asPerson(call, "claim", (edit) => {
    const card = edit.find(input.task);
    const wanted = claimOn(input, call);
    const held = card.claim && !isDone(card) && (card.claim.expiresAt ?? Infinity) > Date.now() ? card.claim : null;
    const isRenewal = held?.owner === wanted.owner;
    if (held?.owner && !isRenewal && !input.force) {
      throw new Failure("claimed", `"${card.title}" is claimed by ${held.owner}.`, "Take it over with --force.");
    }
    const generation = (card.parts.fields.generation ?? 0) + (isRenewal ? 0 : 1) || 1;
    const change = { id: card.id ?? edit.newId(), session: sessionFor(input, call, edit, card) };
    return new Claimed(edit.shown(edit.move(card, "doing", { ...change, claim: { ...wanted, generation } })));
  });

export const handoff = ({ task, generation }: InputOf<"handoff">, call: Call): Promise<Shown> =>
  asPerson(call, "handoff", (edit) => {
    const card = edit.find(task);
    if (generation !== undefined && generation !== card.claim?.generation) {
      const now = card.claim ? `has generation ${card.claim.generation}` : "has ended";
      throw new Failure("stale", `The claim on "${card.title}" ${now}.`, "See who has the task with clt show.");
    }
    return edit.shown(edit.move(card, "todo", { claim: null }));
  });
