import { expect, test } from "vitest";
import { command, inTurn, scene } from "../runs/scene.ts";

const inPlace = (options) =>
  scene({ ...options, settings: `git = "commit"\nisolation = "inplace"\n${options.settings ?? ""}` });
const lines = (...changed) =>
  [1, 2, 3, 4, 5, 6, 7, 8, 9].map((n) => `${changed.includes(n) ? "changed " : ""}${n}\n`).join("");
const committed = (p) => p.git("show", "--name-only", "--format=", "HEAD", "--", ".", ":!tasks");

test("only the files that the agent names are committed, and of those only its own changes", async () => {
  const { p } = await inPlace({
    todo: ["Work"],
    files: { shared: lines(), staged: "old" },
    script: inTurn([
      "sed -i 's/^9/changed 9/' shared; touch named unnamed",
      "FILE: shared\nFILE: `./named`\nFILE: ../outside\nFILE: staged\nCOMPLETED: Done.",
    ]),
  });
  p.write({ shared: lines(1), staged: "mine" });
  p.git("add", "staged");
  expect((await p.clt("run")).code).toBe(0);
  expect(committed(p)).toBe("named\nshared");
  expect([`${p.git("show", "HEAD:shared")}\n`, p.read("shared")]).toEqual([lines(9), lines(1, 9)]);
  expect(p.git("status", "--porcelain").split("\n")).toEqual([" M shared", "M  staged", "?? unnamed"]);
});

test("with full access, what the agent stages counts as named", async () => {
  const { p } = await inPlace({
    todo: ["Work"],
    settings: 'access = "full"',
    script: inTurn(["touch a b; git add a", "COMPLETED: Done."]),
  });
  await p.clt("run");
  expect([committed(p), p.git("status", "--porcelain")]).toEqual(["a", "?? b"]);
});

test("the checks run on what lands, so a file that the agent forgot to name is asked for", async () => {
  const { p, prompts } = await inPlace({
    todo: ["Work"],
    verify: "! test -e user || test -e used",
    script: inTurn(["touch user used", "FILE: user\nCOMPLETED: Done."], "FILE: used\nCOMPLETED: Done."),
  });
  await p.clt("run");
  expect([prompts().length, committed(p)]).toEqual([2, "used\nuser"]);
});

test("a change to the very lines that the person is editing is not committed", async () => {
  const { p } = await inPlace({
    todo: [command("sed -i 's/^changed 1/again/' shared"), command("true")],
    files: { shared: lines() },
  });
  p.write("shared", lines(1));
  await p.clt("run");
  expect(await p.json("why doing 1")).toMatchObject({
    state: "blocked",
    reason: expect.stringContaining("still in the checkout"),
  });
  expect([p.git("rev-list", "--count", "HEAD"), p.read("shared").split("\n")[0]]).toEqual(["1", "again"]);
});

test("a task that the original began is finished in place, with the work that it had already done", async () => {
  const { p } = await scene({
    settings: 'git = "commit"',
    doing: ["Begun codex:01a18dfe-ffb5-7230-a41e-53cc4c2ec226"],
    script: inTurn(["test -e earlier && touch later", "FILE: earlier\nFILE: later\nCOMPLETED: Done."]),
  });
  p.write({ earlier: "", mine: "" });
  await p.clt("wait doing 1");
  await p.clt("run");
  expect([committed(p), p.git("status", "--porcelain")]).toEqual(["earlier\nlater", "?? mine"]);
});
