import { expect, test } from "vitest";
import { committing } from "../landing/repositories.ts";
import { shellAgent } from "../lanes/scene.ts";
import { command } from "../runs/scene.ts";
import { connect } from "./client.mjs";

test("a run forks only its own lane, under a new name, and the fork builds on its work", async () => {
  const { w, p, gate } = await committing({ settings: shellAgent("cp api.txt docs.txt") });
  const held = gate();
  const work = `echo "$CLT_INBOX" > "$HOME/inbox"; echo api > api.txt; ${held.wait}`;
  p.write("tasks/todo.md", `- ${command(work, "id=mine01 lane=api")}\n`);
  await p.clt("lane set api --review");
  await p.clt("lane set trusted --no-review");
  const run = p.start("run --lane api");
  await held.reached();
  const inbox = p.read("../inbox").trim();
  const { call } = await connect(w, { env: { CLT_RUN: "mine01/1", CLT_INBOX: inbox, CLT_PROJECT: p.root } });
  const fork = (from, name, add = ["Describe it"]) => call("lane_fork", { from, name, add });
  expect((await fork("trusted", "docs")).error.message).toContain("only its own lane, api");
  expect((await fork("api", "trusted")).error.code).toBe("denied");
  expect((await fork("api", "api")).error.code).toBe("denied");
  expect((await fork("api", "docs", [])).error.code).toBe("usage");
  expect((await fork("api", "docs", ["Describe it", "Proofread it"])).posted).toHaveLength(2);
  const message = { kind: "add", text: "Slip in", criteria: [], blocked: "Later", fork: "trusted" };
  p.write(`${inbox}/forged.json`, JSON.stringify({ run: "mine01/1", message }));
  held.open();
  await run.exited;

  const lanes = Object.fromEntries((await p.json("lane list")).map((lane) => [lane.name, lane]));
  expect(lanes.docs).toMatchObject({ from: "api", options: { review: true } });
  expect(lanes.docs.tasks.map(({ title }) => title)).toEqual(["Describe it", "Proofread it"]);
  expect(lanes.trusted).toMatchObject({ from: null, tasks: [] });
  await p.clt("run --lane docs --once");
  expect(p.git("show", "clt/docs:docs.txt")).toBe("api");
});
