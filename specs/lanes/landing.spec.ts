import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitFiles, committing, landed, pushing, withGitShim } from "../landing/repositories.ts";
import { writeFiles } from "../support/index.ts";
import { branches, reviewed, shellAgent, statesOf, step, tasksOn } from "./scene.ts";

const two = [step("w1", "web"), step("w2", "web")];

test("a conflict while landing goes to the agent, and the lane lands once its repair has been approved", async () => {
  const { p } = await reviewed({
    settings: shellAgent("echo task > a.txt", "echo both > a.txt"),
    todo: ["Write it <!-- clt id=w1 lane=web -->", two[1]],
  });
  commitFiles(p, { "a.txt": "person\n" });
  expect((await p.clt("lane land web")).code).toBe(1);
  expect([landed(p), p.git("show", "clt/web:a.txt")]).toEqual([[], "both"]);
  expect((await p.json("why w1")).reason).toContain("repaired after you approved it");
  expect((await p.clt("lane land web")).code).toBe(0);
  expect([tasksOn(p), p.read("a.txt")]).toEqual([["w1", "w2"], "both\n"]);
});

test("a check that fails on the tree that would land stops the lane there", async () => {
  const { p } = await reviewed({ verify: "test ! -e w2.txt -o ! -e theirs", todo: [...two, step("w3", "web")] });
  commitFiles(p, { theirs: "" });
  expect((await p.clt("lane land web")).code).toBe(1);
  expect([tasksOn(p), await statesOf(p)]).toEqual([["w1"], { w1: "done", w2: "review", w3: "waiting" }]);
  expect((await p.json("lane"))[0].reason).toContain("The check `test");
});

test("in push mode only the commits that land are pushed, and a refused push is tried again", async () => {
  const { p, remote } = await reviewed({ make: pushing, todo: two });
  expect(remote.pushes()).toEqual([]);
  remote.pushAsColleague({ theirs: "" });
  remote.hook("pre-receive", "exit 1");
  expect((await p.clt("lane land web")).stdout).toContain("PUSH-PENDING");
  remote.hook("pre-receive", "exit 0");
  await p.clt("lane land web");
  await expect.poll(() => statesOf(p), { timeout: 20_000 }).toEqual({ w1: "done", w2: "done" });
  expect([tasksOn(remote), remote.git("branch", "--list", "clt/*")]).toEqual([["w1", "w2"], ""]);
});

test("in pr mode each task gets its pull request once the one before is merged, on one approval", async () => {
  const { w, p, remote } = await pushing({ todo: two });
  writeFiles(w.bin, { gh: `#!/bin/sh\nexec node "${join(import.meta.dirname, "../review/gh.cjs")}" "$@"\n` });
  for (const args of ["agent git-commit pr", "lane set web --review", "run", "lane land web"]) await p.clt(args);
  const pulls = () => JSON.parse(p.read("../pulls.json"));
  const [first, ...others] = pulls();
  expect(others).toEqual([]);
  const oid = remote.git("commit-tree", "-p", "main", "-m", "Squashed", `${first.head}^{tree}`);
  remote.git("update-ref", "refs/heads/main", oid);
  p.write("../pulls.json", JSON.stringify([{ ...first, state: "MERGED", mergeCommit: { oid } }]));
  await p.clt("run");
  expect(remote.git("diff", "--name-only", "main", pulls()[1].head)).toBe("w2.txt");
});

test("a lost store forgets nothing that a lane holds", async () => {
  const { w, p } = await reviewed({ todo: two });
  await w.until(() => w.daemonPid() === null);
  rmSync(join(w.state, "store"), { recursive: true });
  expect((await p.clt("lane land web")).code).toBe(0);
  expect([tasksOn(p), p.lines("../runs"), branches(p)]).toEqual([["w1", "w2"], ["w1", "w2"], []]);
});

test.each(["before", "after"])(
  "a daemon killed %s each Git call that writes for a lane lands it once",
  async (when) => {
    const { w, p } = await committing({ todo: two });
    // Each call kills once: it is known by its arguments, less the commits that it names.
    const env = withGitShim(
      w,
      `case "$*" in *CLT-Lane:*|*.lane\\ *|*"clt: lane"*|*"clt: land"*) ;; *) exec "$git" "$@";; esac
key=$(echo "$* $(ls "$HOME"/project-1/*.txt 2>/dev/null) $(cat "$HOME/runs")" | sed -E 's/[0-9a-f]{40}//g' | cksum)
mkdir "$HOME/killed $key" 2>/dev/null || exec "$git" "$@"
die() { read -r pid rest < '${w.state}/daemon.pid'; echo "$1" >> "$HOME/kills"; kill -9 $pid; }
${when === "before" ? 'die "$@"; [ -n "$KEEPER_MARK" ] && exec "$git" "$@"' : '"$git" "$@"; code=$?; die "$@"; exit $code'}`,
    );
    expect((await p.clt("run", { env })).code).toBe(0);
    expect(p.lines("../kills").length).toBeGreaterThanOrEqual(9);
    expect([tasksOn(p), p.lines("../runs"), branches(p)]).toEqual([["w1", "w2"], ["w1", "w2"], []]);
    expect(p.git("status", "--porcelain")).toBe("");
  },
);
