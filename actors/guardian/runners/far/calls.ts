/** What the program in a box does for home. It keeps nothing in memory that a later one could not find again. */
import { appendFileSync, existsSync } from "node:fs";
import { delimiter, dirname, join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Cut } from "../../../../machines/rules/process.ts";
import { Failure } from "../../../../runtime/errors.ts";
import { listFolder, makePrivateFolder, removePath } from "../../../../runtime/files.ts";
import { cutOf, sight, startKeeper, stopKeeper } from "../../../../runtime/keeper/keeper.ts";
import { fileSource, LineReader } from "../../../../runtime/lines.ts";
import { putFile } from "../../../../runtime/parcel.ts";
import type { Env } from "../../../redact.ts";
import { digestOf } from "../../../state/paths.ts";
import { agentNamed } from "../../agents/index.ts";
import { chunkBytes, streams, type Answer, type Order, type Requests } from "../remote/terms.ts";
import type { Label } from "../runner.ts";
import { gather, returnLogin } from "./gather.ts";
import { keyVariable, type Layout } from "./layout.ts";
import { knownTrees } from "./tree.ts";

const pollMs = 50;
const waitMsMax = 20_000;

const becomeProcess = 'script=$("$@") || exit; eval "$script"';

export type Calls = { [Name in keyof Requests]: (input: Requests[Name]) => Answer<Name> | Promise<Answer<Name>> };

/** `$NAME` in a value is that variable as the box has it. A login shell there may not have had Node on its PATH. */
function withTable(env: Env, table: Record<string, string>): Env {
  const filled = Object.entries(table).map(([name, value]) => [
    name,
    value.replace(/\$(?:\$|([A-Za-z_]\w*))/g, (_, other?: string) => (other ? (env[other] ?? "") : "$")),
  ]);
  const all = { ...env, ...(Object.fromEntries(filled) as Env) };
  return { ...all, PATH: [all.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter) };
}

export function callsFor(box: Layout): Calls {
  const sessions = new Map<string, { reader: LineReader; id: string | null }>();

  async function sessionOf(name: string, label: Label | null): Promise<string | null> {
    if (!label?.agent) return null;
    if (label.session) return label.session;
    const known = sessions.get(name) ?? { reader: new LineReader(box.files(name).stdout), id: null };
    sessions.set(name, known);
    const agent = agentNamed(label.agent);
    if (known.id === null)
      for await (const lines of known.reader.pages())
        for (const event of lines.flatMap((line) => agent.read(line)))
          if (event.kind === "session") known.id ??= event.id;
    return known.id;
  }

  async function sessionFiles(name: string, label: Label | null): Promise<[string, string][]> {
    const session = await sessionOf(name, label);
    if (!label?.agent || !label.home || session === null) return [];
    const [agent, home] = [agentNamed(label.agent), label.home];
    return agent.transcripts(home, session, label.at ?? 0).map((path) => [`session/${relative(home, path)}`, path]);
  }

  async function lookOnce({ name, seen }: Requests["look"]): Promise<Answer<"look">> {
    const files = box.files(name);
    // First, so that once it has ended, the rest is final.
    const sighting = sight(files.folder);
    const label = await files.label();
    const paths = [...streams.map((file) => [file, join(files.folder, file)]), ...(await sessionFiles(name, label))];
    const found = {
      sighting,
      label,
      obstacle: box.read<string>(name, "obstacle"),
      cut: cutOf(files.folder) as Cut | null,
      files: paths.slice(0, 500).map(([file = "", path = ""]) => ({ file, size: fileSource(path).size() })),
    };
    // What the last process left there is cleared before the label is written.
    const hasBegun = label && !label.preparing;
    const mail = hasBegun ? await files.mail(new Set(seen)) : [];
    const display = hasBegun ? (await files.values()).display?.slice(0, 100) : undefined;
    return { ...found, mail, display, stamp: digestOf(JSON.stringify([found, files.mailNames(), display])) };
  }

  return {
    known: () => knownTrees(box),

    put({ upload, data }) {
      makePrivateFolder(box.uploads);
      appendFileSync(join(box.uploads, upload), data, { encoding: "base64", mode: 0o600 });
      return null;
    },

    async start({ order, env: table, key }) {
      const { name, given } = order.spec;
      const files = box.files(name);
      if (sight(files.folder).kind !== "unclaimed") return null;
      const env = withTable(box.env, table);
      box.write(name, "order", order);
      box.write("", "path", env.PATH);
      putFile(join(files.folder, "stdin"), "");
      if (given) await files.give(given);
      const argv = ["/bin/sh", "-c", becomeProcess, "clt", process.execPath, __filename, box.folder, name];
      let ended = false;
      startKeeper(files.folder, { argv, cwd: box.folder, env: { ...env, [keyVariable]: key }, hidden: [] })
        .catch(() => {})
        .finally(() => (ended = true));
      while (!ended && sight(files.folder).kind === "unclaimed") await sleep(2);
      if (sight(files.folder).kind !== "unclaimed") return null;
      throw new Failure("launch", `Nothing could be started in ${files.folder}. Check for free disk space and memory.`);
    },

    async look(input) {
      for (const deadline = Date.now() + waitMsMax, began = Date.now(); ;) {
        const found = await lookOnce(input);
        if (found.stamp !== input.stamp || Date.now() > deadline) return found;
        await sleep(Date.now() - began < 1_000 ? pollMs : pollMs * 4);
      }
    },

    async read({ name, file, offset }) {
      const files = box.files(name);
      const path = file.startsWith("session/")
        ? new Map(await sessionFiles(name, await files.label())).get(file)
        : join(files.folder, file);
      return fileSource(path ?? "")
        .read(offset, chunkBytes)
        .toString("base64");
    },

    async give({ given }) {
      await box.files("").give(given);
      return null;
    },

    async stop({ name, cut }) {
      const { folder } = box.files(name);
      makePrivateFolder(folder);
      await stopKeeper(folder, cut);
      return null;
    },

    async gather({ name }) {
      process.env.PATH = box.read<string>("", "path") ?? process.env.PATH;
      return gather(box, name, await sessionOf(name, await box.files(name).label()));
    },

    forget({ name }) {
      returnLogin(box.read<Order>(name, "order"));
      removePath(box.uploads);
      return null;
    },

    async halt({ remove }) {
      for (const name of listFolder(box.run).filter((one) => existsSync(join(box.run, one, "order.json")))) {
        await stopKeeper(join(box.run, name), "stop");
        returnLogin(box.read<Order>(name, "order"));
      }
      removePath(remove ? box.folder : box.uploads);
      return null;
    },
  };
}
