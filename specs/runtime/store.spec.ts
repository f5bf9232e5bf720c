import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { open } from "lmdb";
import { describe, expect, onTestFinished, test } from "vitest";
import { crc32 } from "node:zlib";
import { backUp, openStore } from "../../runtime/store/custody.ts";
import { journalEntriesMax, LmdbStore, storeFormat } from "../../runtime/store/lmdb.ts";
import { bundle, scratch } from "./bench.ts";

const checker = bundle("runtime/store/check.ts");
const entry = (position, event = { type: "tick" }) => ({ position, at: 0, actor: "a", event });

/** A closed store of 300 rows, with a backup of which only the row "lasting" stays true. */
async function filled() {
  const custody = { folder: scratch(), checker, outlasts: (row) => row.lasts };
  const { store } = await openStore(custody);
  const rows = Array.from({ length: 299 }, (_, at) => [`row ${at}`, { text: `value ${at} `.repeat(40) }]);
  store.commit(new Map([...rows, ["lasting", { lasts: true }]]), [entry(1)]);
  await backUp(custody, store);
  await store.close();
  return { custody, data: join(custody.folder, "store", "data.mdb") };
}

async function reopened(custody) {
  const { store, recovery } = await openStore(custody);
  onTestFinished(() => store.close());
  return { recovery, ids: [...store.load().rows.keys()], store };
}

const pageWith = (bytes, text) => bytes.indexOf(text) - (bytes.indexOf(text) % 4_096);

const damages = {
  "all garbage": (bytes) => bytes.fill("garbage"),
  "all zeros": (bytes) => bytes.fill(0),
  "cut to 100 bytes": (bytes) => bytes.subarray(0, 100),
  "cut to 8 KB": (bytes) => bytes.subarray(0, 8_192),
  "cut to half": (bytes) => bytes.subarray(0, bytes.length / 2),
  "cut to nothing": (bytes) => bytes.subarray(0, 0),
  "a page of garbage": (bytes) =>
    bytes.fill("garbage", pageWith(bytes, "value 150"), pageWith(bytes, "value 150") + 4_096),
  "a page of zeros": (bytes) => bytes.fill(0, pageWith(bytes, "value 150"), pageWith(bytes, "value 150") + 4_096),
  "one byte changed": (bytes) => bytes.fill("V", bytes.indexOf("value 150"), bytes.indexOf("value 150") + 1),
};

describe("damage", () => {
  test("a whole store opens as it was", async () => {
    const { recovery, ids } = await reopened((await filled()).custody);
    expect([recovery, ids.length]).toEqual([null, 300]);
  });

  test.each(Object.keys(damages))("%s: it is found, quarantined, and rebuilt from the backup", async (name) => {
    const { custody, data } = await filled();
    const damaged = damages[name](readFileSync(data));
    writeFileSync(data, damaged);
    const { recovery, ids, store } = await reopened(custody);
    expect(recovery.fromBackup).toBe(true);
    expect(readFileSync(join(recovery.quarantine, "data.mdb")).equals(damaged)).toBe(true);
    expect(ids).toEqual(["lasting"]);
    expect(store.journal(10)).toEqual([entry(1)]);
  });

  test("a damaged backup is not used", async () => {
    const { custody, data } = await filled();
    rmSync(data);
    writeFileSync(join(custody.folder, "store.backup", "data.mdb"), "garbage".repeat(5_000));
    expect(await reopened(custody)).toMatchObject({ recovery: { fromBackup: false }, ids: [] });
  });

  test("only the last five damaged stores are kept", async () => {
    const { custody, data } = await filled();
    rmSync(join(custody.folder, "store.backup"), { recursive: true });
    for (let round = 0; round < 7; round++) {
      writeFileSync(data, "");
      await (await openStore(custody)).store.close();
    }
    expect(readdirSync(join(custody.folder, "quarantine"))).toHaveLength(5);
  });
});

test("a store in a newer format is refused and left alone", async () => {
  const { custody, data } = await filled();
  const format = Buffer.from(`0000${storeFormat + 1}`);
  format.writeUInt32BE(crc32(format.subarray(4)));
  const raw = open({ path: join(custody.folder, "store"), maxDbs: 8, overlappingSync: false });
  raw.openDB({ name: "meta", encoding: "binary" }).putSync("format", format);
  await raw.close();
  const before = readFileSync(data);
  await expect(openStore(custody)).rejects.toThrow("newer version");
  expect(readFileSync(data).equals(before)).toBe(true);
});

test("L6: a path with a dot is still a folder", async () => {
  const path = join(scratch(), "state.v1");
  await new LmdbStore(path, "create").close();
  expect(statSync(join(path, "data.mdb")).isFile()).toBe(true);
});

test("the journal keeps its newest entries, and only the type of a large event", async () => {
  const store = new LmdbStore(scratch(), "create");
  onTestFinished(() => store.close());
  const last = journalEntriesMax + 11;
  store.commit(
    new Map(),
    Array.from({ length: last - 1 }, (_, at) => entry(at + 1)),
  );
  store.commit(new Map(), [entry(last, { type: "large", text: "x".repeat(10_000) })]);
  const journal = store.journal(Infinity);
  expect([journal.length, journal.at(-1).position, store.load().position]).toEqual([journalEntriesMax, 12, last]);
  expect(journal[0].event).toEqual({ type: "large", abridged: true });
});
