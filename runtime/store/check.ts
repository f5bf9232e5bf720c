/** The program that checks a store. It has a process to itself because LMDB answers some damage with SIGBUS. */
import { messageOf } from "../errors.ts";
import { LmdbStore, storeFormat } from "./lmdb.ts";

try {
  const store = new LmdbStore(process.argv[2] ?? "", "read");
  const format = store.format();
  if (format === storeFormat) store.check();
  process.stdout.write(JSON.stringify({ format }));
} catch (error) {
  process.stdout.write(JSON.stringify({ damage: messageOf(error) }));
}
