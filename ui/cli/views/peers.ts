import type { peerOperations } from "../../../actors/operations/peers/index.ts";
import type { PeerUpdate } from "../../../actors/operations/peers/network.ts";
import { showAddress } from "../../../actors/peers/address.ts";
import type { Peer } from "../../../actors/peers/book.ts";
import type { Proposal } from "../../../actors/peers/proposals.ts";
import { counted, timeOf } from "../../wording.ts";
import { style, type Screen, type Text, type Views } from "../view.ts";
import { nextLine } from "./progress.ts";
import { table } from "./table.ts";

const { bold, dim, yellow } = style;

/** Enough for two people to compare. */
const short = (fingerprint: string): string => fingerprint.slice(0, 23);

const peerTable = (peers: readonly Peer[]): Text[] =>
  table([
    ["Peer", "Address", "Key", "Accepted into"],
    ...peers.map((peer) => [
      peer.name,
      showAddress(peer.address),
      short(peer.fingerprint),
      peer.trusted ? "Todo" : "Backlog",
    ]),
  ]);

const proposalTable = (proposals: readonly Proposal[]): Text[] =>
  table([
    ["Proposal", "State", "From", "Project", "Title"],
    ...proposals.map(({ id, state, from, project, title }) => [id, state, from, project, title]),
  ]);

const pairedLines = ({ name, fingerprint }: Peer): Text[] => [
  ["Paired with ", bold(name), dim(`, whose key is ${short(fingerprint)}`), "."],
  nextLine(`clt peer listen, or clt peer send ${name} "a task"`),
];

function stateLine({ id, state, card, reason }: Proposal): Text {
  if (card) return `Accepted, as task ${card.id} of ${card.root}.`;
  if (state === "declined") return reason ? `Declined: ${reason}` : "Declined.";
  return nextLine(`clt peer accept ${id}, or clt peer decline ${id} "why"`);
}

function updateLine(update: PeerUpdate): Text {
  switch (update.kind) {
    case "invited": {
      const address = update.address.startsWith("[") ? `'${update.address}'` : update.address;
      const command = bold(`clt peer pair ${address} ${update.code}`);
      return [
        "On the other machine, run:\n\n  ",
        command,
        `\n\nThe code works once, until ${timeOf(update.expiresAt)}. Waiting…`,
      ];
    }
    case "listening":
      return `Listening on ${update.address}. Ctrl-C stops.`;
    case "received":
      return [bold(update.id), ` from ${update.from}: ${update.title}`];
    case "refused":
      return yellow(`Refused ${update.host || "a caller"}. ${update.reason}`);
  }
}

const waits = {
  bare: true,
  jsonLines: () => true,
  progress:
    ({ screen }: { screen: Screen }) =>
    (update: PeerUpdate) =>
      screen.line(updateLine(update)),
} as const;

export const views: Views<typeof peerOperations> = {
  "peer list": {
    bare: true,
    lines: ({ fingerprint, peers, proposals }) => {
      if (peers.length === 0) return ["This machine has no peers.", nextLine("clt peer invite ADDRESS")];
      const waiting = proposals.find(({ state }) => state === "pending");
      return [
        ...peerTable(peers),
        fingerprint && dim(`This machine's key is ${short(fingerprint)}.`),
        "",
        ...(proposals.length > 0 ? proposalTable(proposals) : ["No proposal waits for you."]),
        waiting && nextLine(`clt peer show ${waiting.id}`),
      ];
    },
  },
  "peer invite": { ...waits, lines: pairedLines },
  "peer pair": { bare: true, lines: pairedLines },
  "peer listen": { ...waits, lines: ({ received }) => [`${counted(received, "proposal")} received.`] },
  "peer send": {
    bare: true,
    lines: ({ peer, id, state, reason, repeated }) => [
      state === "pending"
        ? `${repeated ? `${peer} has it already` : `Sent to ${peer}`}, as ${id}. It waits for a decision.`
        : `${peer} has ${state} it${reason ? `: ${reason}` : "."}`,
    ],
    exitCode: ({ state }) => Number(state === "declined"),
  },
  "peer show": {
    bare: true,
    lines: (proposal) => [
      bold(proposal.title),
      dim(`From ${proposal.from}, in its project ${proposal.project}, at ${timeOf(proposal.receivedAt)}`),
      proposal.brief !== "" && proposal.brief.replace(/^/gm, "  > "),
      ...proposal.criteria.map((criterion) => `  - ${criterion}`),
      stateLine(proposal),
    ],
  },
  "peer accept": {
    lines: (proposal) => [stateLine(proposal), proposal.card && nextLine(`clt show ${proposal.card.id}`)],
  },
  "peer decline": { bare: true, lines: (proposal) => [stateLine(proposal)] },
  "peer set": { bare: true, lines: (peer) => peerTable([peer]) },
  "peer remove": {
    bare: true,
    lines: ({ name, dropped }) => [
      `Removed ${name}${dropped > 0 ? `, and ${counted(dropped, "waiting proposal")}` : ""}.`,
    ],
  },
};
