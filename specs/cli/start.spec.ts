import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { dist, world } from "../support/index.ts";

test("first starts that race leave one bytecode cache, and one that V8 rejects does no harm", async () => {
  const w = await world();
  w.project({ files: { "tasks/todo.md": "- One\n" } });
  const install = join(w.home, "install");
  cpSync(dist, install, { recursive: true, filter: (path) => !basename(path).includes(".cache") });
  const list = () => w.exec(process.execPath, [join(install, "clt.js"), "list", "todo"]);
  const listed = { code: 0, stdout: "\n--- TODO ---\n1. One\n", stderr: "" };

  expect(await Promise.all([list(), list(), list()])).toMatchObject([listed, listed, listed]);
  const caches = readdirSync(install).filter((name) => name.includes(".cache"));
  expect(caches).toHaveLength(1);
  for (const content of ["", "not bytecode"]) {
    writeFileSync(join(install, caches[0]), content);
    expect(await list()).toMatchObject(listed);
  }
});
