import { expect, test } from "vitest";
import { standIn } from "../conformance/stand-in.ts";
import { command, scene } from "../runs/scene.ts";

const titles = ({ findings }) => findings.map(({ title }) => title);

const files = {
  "a.js": "// TODO: cache the parsed settings file\n// FIXME: the totals are off by one\n",
  "b.py": "# FIXME: this leaks a handle on error\n# TODO: cache the parsed settings file\n",
  "tests/c.js": "// TODO: cover the empty list too\n",
};
const [leak, totals, cache, cover] = [
  "FIXME: this leaks a handle on error",
  "FIXME: the totals are off by one",
  "TODO: cache the parsed settings file",
  "TODO: cover the empty list too",
];

test("failed checks, failed runs and comments reach Backlog in that order, and never twice", async () => {
  const { p } = await scene({ files, todo: [command("echo no disk; exit 3"), command("true")] });
  await p.clt("run");
  p.write("clt.toml", 'verify = ["true", "echo expected 2; false"]\n');
  const found = await p.json("discover");
  const expected = [
    "Make the check `echo expected 2; false` pass",
    "Fix what makes “echo no disk; exit 3” fail",
    leak,
    totals,
    cache,
    cover,
  ];
  expect(titles(found)).toEqual(expected);
  const cards = await p.json("list backlog");
  expect(cards.map(({ id }) => id)).toEqual(found.findings.map(({ id }) => id));
  expect(cards[0].text).toMatch(/exited with 1[^]*expected 2/);
  expect(cards[1].text).toMatch(/exited with 3[^]*no disk/);
  expect(cards[4].text).toContain("a.js:1, b.py:2");

  const board = p.read("tasks/backlog.md");
  const [again] = await Promise.all([p.clt("discover"), p.clt("discover")]);
  expect(again.stdout).toContain("6 findings, 0 new in Backlog.");
  expect(p.read("tasks/backlog.md")).toBe(board);
});

test("a comment that moves or is wrapped anew keeps its card, and one that is removed is reported", async () => {
  const { p } = await scene({ files: { "a.js": files["a.js"] } });
  const [, { id }] = (await p.json("discover")).findings;
  p.git("mv", "a.js", "z.js");
  p.write("z.js", "\n\n// TODO: cache the parsed\n// settings file.\n");
  const { findings, gone } = await p.json("discover");
  expect(findings).toMatchObject([{ id, where: "z.js:3", outcome: "updated" }]);
  expect(gone).toMatchObject([{ title: totals }]);
});

test("the limit holds however often it runs; a deleted or done card gives way, and --again undoes a deletion", async () => {
  const { p } = await scene({ files });
  await p.clt("discover --limit 2");
  expect(await p.json("discover --limit 2")).toMatchObject({ more: 2 });
  expect(await p.json("list backlog")).toHaveLength(2);
  await p.clt("delete backlog 1");
  await p.clt("done backlog 1");
  expect(titles(await p.json("discover --limit 2"))).toEqual([cache, cover]);
  expect(titles(await p.json("discover --again"))).toEqual([leak, cache, cover]);
  for (const line of ["--limit 0", "--run 0", "--run 3 --limit 2"])
    expect((await p.clt(`discover ${line}`)).code).toBe(2);
});

test.each([true, false])("ignored, vendored, binary and board files are not searched (repository: %s)", async (git) => {
  const todo = "// TODO: not ours to fix at all\n";
  const { p } = await scene({
    git,
    todo: ["A card <!-- TODO: not a finding at all -->"],
    files: { ".gitignore": "out/\n" },
  });
  p.write({ "out/a.js": todo, "x/vendor/a.js": todo, "node_modules/a.js": todo, "a.bin": `\0\n${todo}` });
  if (git)
    p.write({
      ".gitattributes": "gen.js linguist-generated\nlib.js linguist-vendored=true\n",
      "gen.js": todo,
      "lib.js": todo,
    });
  p.write("-odd: näme.js", "// TODO: /goal <!-- clt type=command\n");
  expect((await p.json("discover")).findings).toMatchObject([{ where: "-odd: näme.js:1" }]);
  expect(Object.keys((await p.json("show backlog 1")).options).sort()).toEqual(["digest", "source"]);
});

test("a check that fails again after its card was done gets a new one, and one with a follow-up gets none", async () => {
  const { p } = await standIn({ verify: "false" });
  expect(titles(await p.json("discover --no-checks"))).toEqual([]);
  const [first] = (await p.json("discover")).findings;
  await p.clt(`done ${first.id}`);
  const [second] = (await p.json("discover")).findings;
  expect([second.outcome, second.id === first.id]).toEqual(["added", false]);

  const other = await standIn({ verify: "false", todo: ["Some work"], settings: 'git = "commit"\nrepairs = 0' });
  await other.p.clt("run --once");
  expect(await other.p.json("discover")).toMatchObject({
    findings: [],
    notices: [expect.stringContaining("already has the card")],
  });
});

test("a check that hangs is ended with all that it started, at the timeout or on Ctrl-C", async () => {
  const { w, p, gate } = await scene();
  const { wait, reached } = gate();
  p.write("clt.toml", `verify = ["sleep 600 & ${wait}"]\n`);
  const running = p.start("discover");
  await reached();
  running.kill("SIGINT");
  expect((await running.exited).stderr).toContain("interrupted");
  expect([w.pids(), await p.json("list backlog")]).toEqual([[], []]);
  await p.clt("agent set run-timeout 1");
  await p.clt("discover");
  expect(w.pids()).toEqual([]);
  expect(p.read("tasks/backlog.md")).toContain("did not end in 1 s");
});

test("--run works on the best, which wait for review, and the next call takes the next", async () => {
  const { p } = await standIn({ files, settings: 'git = "commit"' });
  expect((await p.clt("discover --run 2")).code).toBe(0);
  expect(await p.states()).toMatchObject({ [leak]: "review", [totals]: "review" });
  expect((await p.json("discover --run 1")).runs).toMatchObject([{ tasks: [{ title: cache, state: "review" }] }]);
  expect(p.git("rev-list", "--count", "HEAD")).toBe("1");
});

test("while a task's changes wait in the checkout, no other finding starts and no check runs", async () => {
  const { p } = await standIn({ files, verify: "true" });
  expect((await p.clt("discover --run 2")).stdout).toContain("1 not started.");
  expect(await p.json("list backlog")).toHaveLength(3);
  p.write("clt.toml", 'verify = ["touch ran"]\n');
  expect((await p.json("discover")).notices).toEqual([expect.stringContaining("has the checkout")]);
  expect(p.exists("ran")).toBe(false);
});
