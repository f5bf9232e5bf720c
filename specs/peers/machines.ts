/** Machines of their own, which reach one another on loopback. */
import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "node:tls";
import { newCertificate } from "../../actors/peers/certificate.ts";
import { writeJson } from "../../runtime/files.ts";
import { boardFiles } from "../runs/scene.ts";
import { world } from "../support/index.ts";

const jsonLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

export async function machine(cards = {}, env = {}) {
  const w = await world({ env });
  const p = w.project({ files: boardFiles(cards) });
  const waiting = async (args, kind) => {
    const running = p.start(["--json", "peer", ...args]);
    await running.printed(`"${kind}"`);
    const [first] = jsonLines(running.stdout);
    const stop = () => (running.kill("SIGINT"), running.exited);
    return { ...first, port: Number(first.address.split(":")[1]), running, stop };
  };
  const stored = (name) => join(w.state, "peers", name);
  return {
    ...p,
    w,
    stored,
    identity: () => JSON.parse(readFileSync(stored("identity.json"), "utf8")),
    invite: (...args) => waiting(["invite", ...args], "invited"),
    listen: (...args) => waiting(["listen", ...args], "listening"),
  };
}

export const anyPort = "127.0.0.1:0";

const certificates = Promise.all([newCertificate(), newCertificate()]);

/** `ann` and `bob` know each other by those names, as after pairing, and `bob` listens. */
export async function pairedMachines(cards = {}, env = {}) {
  const [ann, bob, [anns, bobs]] = await Promise.all([machine(cards, env), machine(), certificates]);
  const introduce = (one, own, name, { cert }, port) => {
    const { fingerprint256: fingerprint } = new X509Certificate(cert);
    const peer = { name, fingerprint, address: { host: "127.0.0.1", port }, trusted: false, pairedAt: 0 };
    writeJson(one.stored("identity.json"), own, { fsync: false });
    writeJson(one.stored("peers.json"), { peers: [peer] }, { fsync: false });
  };
  introduce(bob, bobs, "ann", anns, 1);
  const listener = await bob.listen(anyPort);
  introduce(ann, anns, "bob", bobs, listener.port);
  return { ann, bob, listener };
}

/** Writes `text` to a listener as a client with these TLS options, and gives its reply, or the error. */
export const speak = (port, options, text) =>
  new Promise((resolve) => {
    let reply = "";
    const socket = connect({ host: "127.0.0.1", port, rejectUnauthorized: false, ...options }, () =>
      socket.write(text),
    );
    socket.on("data", (data) => (reply += data)).on("error", (error) => resolve({ failed: error.code }));
    socket.on("close", () => resolve(reply ? JSON.parse(reply) : { failed: "closed" }));
  });

export const offering = (offer) =>
  `${JSON.stringify({ protocol: 1, offer: { title: "A task", brief: "", criteria: [], project: "p", ...offer } })}\n`;
