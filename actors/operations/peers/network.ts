/** The operations that listen or connect. */
import { hostname } from "node:os";
import { basename } from "node:path";
import { aborted } from "../../peers/aborted.ts";
import { Failure } from "../../../runtime/errors.ts";
import { readStoredBoard } from "../../board/read.ts";
import { oneLine } from "../../intake/neutral.ts";
import {
  isEveryHost,
  ownHostsHint,
  parseAddress,
  parsePeerAddress,
  showAddress,
  type Address,
} from "../../peers/address.ts";
import { peerNamed, readBook, rememberAddress, requireFreeName, type Peer } from "../../peers/book.ts";
import { listenForProposals, sendProposal } from "../../peers/delivery.ts";
import { limits } from "../../peers/limits.ts";
import * as pairing from "../../peers/pairing.ts";
import { proposalWith, type Offer, type Receipt } from "../../peers/proposals.ts";
import { redactor } from "../../redact.ts";
import { usageError } from "../input.ts";
import type { Call } from "../operation.ts";
import { lengthMs } from "../span.ts";
import type { InputOf } from "./index.ts";

const refusalsShownMax = 100;

export type PeerUpdate =
  | { kind: "invited"; address: string; code: string; expiresAt: number }
  | { kind: "listening"; address: string }
  | { kind: "received"; id: string; from: string; title: string }
  | { kind: "refused"; host: string; reason: string };

function ownAddress(command: string, given: string | undefined): Address {
  const address = given === undefined ? readBook().address : parseAddress(given);
  if (address) return address;
  throw usageError(command, "Say where to listen.", ownHostsHint());
}

/** Anyone who can reach the port can be refused, so each host and reason is shown once. */
function refusalsTo(call: Call<PeerUpdate>) {
  const shown = new Set<string>();
  return (host: string, error: unknown) => {
    const reason = error instanceof Failure ? error.message : "Its handshake or its connection failed.";
    if (shown.size >= refusalsShownMax || shown.has(host + reason)) return;
    shown.add(host + reason);
    call.progress({ kind: "refused", host, reason });
  };
}

export function invite({ address, name, expires }: InputOf<"invite">, call: Call<PeerUpdate>): Promise<Peer> {
  const lifeMs = expires === undefined ? limits.codeMs : lengthMs(expires);
  if (!(lifeMs > 0 && lifeMs <= limits.codeMsMax))
    throw usageError(
      "peer invite",
      `--expires '${expires}' is not a length of time up to an hour.`,
      "Give one such as 5m.",
    );
  requireFreeName(name);
  return pairing.invite({
    address: ownAddress("peer invite", address),
    name,
    lifeMs,
    signal: call.signal,
    refused: refusalsTo(call),
    ready({ address: { host, port }, code, expiresAt }) {
      const reachable = showAddress({ host: isEveryHost(host) ? hostname() : host, port });
      call.progress({ kind: "invited", address: reachable, code, expiresAt });
    },
  });
}

export function pair({ address, code, name }: InputOf<"pair">): Promise<Peer> {
  requireFreeName(name);
  return pairing.pair(parsePeerAddress(address), code, name);
}

export async function listen({ address }: InputOf<"listen">, call: Call<PeerUpdate>): Promise<{ received: number }> {
  if (readBook().peers.length === 0)
    throw new Failure(
      "not-possible",
      "This machine has no peer to listen for.",
      "Pair with one: clt peer invite ADDRESS",
    );
  let received = 0;
  const serving = await listenForProposals(ownAddress("peer listen", address), {
    redact: redactor(call.env),
    refused: refusalsTo(call),
    received({ id, repeated }) {
      if (repeated) return;
      const { from, title } = proposalWith(id);
      received++;
      call.progress({ kind: "received", id, from, title });
    },
  });
  try {
    rememberAddress(serving.address);
    call.progress({ kind: "listening", address: showAddress(serving.address) });
    await aborted(call.signal);
  } finally {
    await serving.close();
  }
  return { received };
}

/** Words only: a card's notes, options and session stay here. It is masked before a cut can split a secret. */
function offerOf({ text, task, criteria = [] }: InputOf<"send">, { root, env }: Call): Offer {
  if ((text === undefined) === (task === undefined)) throw usageError("peer send", "Give either a text or --task.");
  const card = task && readStoredBoard(root).find(task);
  if (card?.error) throw new Failure("invalid", card.error, "Repair the card first.");
  const redact = redactor(env);
  const words = redact(card?.description ?? text ?? "").trim();
  const [first = ""] = words.split("\n", 1);
  const fits = first.length <= limits.titleCharacters;
  const offer = {
    title: fits ? first.replace(/^#{1,6} +/, "") : oneLine(first, 100),
    brief: fits ? words.slice(first.length).trim() : words,
    criteria: [...(card?.criteria ?? []), ...criteria].map((criterion) => redact(criterion)),
    project: basename(root),
  };
  if (offer.title.trim() === "") throw usageError("peer send", "The text is empty.");
  if (
    offer.criteria.length > limits.criteria ||
    offer.brief.length > limits.briefCharacters ||
    offer.criteria.some(({ length }) => length > limits.criterionCharacters)
  ) {
    const most = `a brief of ${limits.briefCharacters} characters, and ${limits.criteria} criteria of ${limits.criterionCharacters}`;
    throw new Failure("too-large", `A proposal holds at most ${most}.`, "Shorten it, or send a link.");
  }
  return offer;
}

export async function send(input: InputOf<"send">, call: Call): Promise<Receipt & { peer: string }> {
  const peer = peerNamed(input.peer);
  return { peer: peer.name, ...(await sendProposal(peer, offerOf(input, call))) };
}
