/** Which operations a browser may call, and with which parameters. Whatever is not named here is refused. */
import { Failure } from "../../actors/operations/terms.ts";
import type { InputOf, Name } from "../calls.ts";

interface Offer<N extends Name> {
  /** It changes nothing, so a page that refreshes itself does not bring a dead daemon back. */
  looks?: true;
  /** Parameters that name a path, or change what only the machine's own user should. */
  without?: readonly (keyof InputOf<N>)[];
}

const looks = { looks: true } as const;
const acts = {};
const here = { without: ["path"] } as const;

const offers = {
  list: looks,
  show: looks,
  why: looks,
  logs: looks,
  report: looks,
  diff: looks,
  history: looks,
  receipt: looks,
  activity: looks,
  cost: looks,
  workflow: looks,
  validate: looks,
  artifact: looks,
  "agent projects": looks,
  "agent status": looks,
  "agent set": { looks: true, without: ["key", "value", "unset"] },
  "models list": looks,
  "lane list": looks,
  "lane diff": looks,
  "schedule list": looks,
  "threads list": looks,
  "threads show": looks,
  "kv get": looks,
  "kv keys": looks,
  "memory list": looks,
  "memory search": looks,

  add: acts,
  edit: acts,
  note: acts,
  block: acts,
  status: acts,
  reorder: acts,
  done: acts,
  delete: acts,
  archive: acts,
  undo: acts,
  "follow-up": acts,
  run: acts,
  stop: acts,
  resume: acts,
  wait: acts,
  approve: acts,
  reject: acts,
  revert: acts,
  "threads reply": acts,
  "lane land": acts,
  "lane pause": acts,
  "lane resume": acts,
  "schedule run": acts,
  "memory note": acts,
  "agent pause": here,
  "agent resume": here,
  "agent retry": here,
  inspect: { without: ["web", "port", "stately", "statelyUrl"] },
} as const satisfies { [N in Name]?: Offer<N> };

export type Offered = keyof typeof offers;

/** Throws unless a browser may make this call. */
export function offerFor(name: string, input: unknown): { looks?: true } {
  const hint = "Run it in a terminal on that machine.";
  if (!Object.hasOwn(offers, name)) throw new Failure("denied", `The console does not offer \`${name}\`.`, hint);
  const offer: { looks?: true; without?: readonly string[] } = offers[name as Offered];
  const withheld = offer.without?.find((param) => Object.hasOwn(Object(input) as object, param));
  if (withheld) throw new Failure("denied", `The console does not offer \`${name}\` with '${withheld}'.`, hint);
  return offer;
}
