import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { world } from "../support/index.ts";

const files = { "tasks/todo.md": "" };

test("register, pause, resume and unregister print what the original prints", async () => {
  const w = await world();
  const { root, clt } = w.project({ name: "shop", files });
  const entry = () => {
    const [key] = readdirSync(join(w.state, "projects"));
    return JSON.parse(readFileSync(join(w.state, "projects", key, "project.json"), "utf8"));
  };
  for (const [command, stdout, after] of [
    ["register", `Registered project: shop (${root})\n`, { registered: true, paused: false }],
    ["pause", `Paused project: ${root}\n`, { paused: true }],
    ["register", `Project already registered: shop (${root})\n`, { paused: true }],
    ["resume", `Resumed project: ${root}\n`, { paused: false }],
    ["unregister", `Unregistered project: ${root}\n`, { registered: false }],
    ["pause", `Project was not registered: ${root}\n`, { paused: false }],
  ] as const) {
    expect(await clt(`agent ${command}`)).toMatchObject({ code: 0, stdout });
    expect(entry()).toMatchObject({ root, name: "shop", ...after });
  }
});

test("a project needs a board to be registered, but no folder to be unregistered", async () => {
  const w = await world();
  const { root } = w.project({ name: "shop", files });
  w.project();
  expect(await w.clt("agent register")).toMatchObject({ code: 1, stderr: expect.stringContaining("clt init") });
  await w.clt("agent register ../shop");
  rmSync(root, { recursive: true });
  expect(await w.json("agent unregister shop")).toEqual({ root, found: true });
});

test("-C finds a project by name past a damaged entry, and refuses an unknown or shared name", async () => {
  const w = await world();
  for (const name of ["broken", "shop", "a/site", "b/site"]) await w.project({ name, files }).clt("agent register");
  const broken = readdirSync(join(w.state, "projects")).find((key) => key.startsWith("broken"));
  writeFileSync(join(w.state, "projects", broken, "project.json"), "{");

  expect(await w.json("-C shop agent pause")).toEqual({ root: join(w.home, "shop"), found: true });
  expect((await w.json("-C site agent pause")).error).toMatchObject({
    code: "ambiguous",
    hint: expect.stringMatching(/a\/site, .*b\/site/),
  });
  expect((await w.json("-C shpo agent pause")).error.hint).toBe("Registered projects: shop, site, site.");
  expect((await w.json("-C ../../broken agent pause")).error.message).toContain("project.json is damaged");
});
