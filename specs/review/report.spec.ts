import { expect, test } from "vitest";
import { command, completes, scene, taskIn } from "../runs/scene.ts";
import { needs } from "../support/index.ts";

test("the report puts twenty tasks of five projects on one screen, each with a command that works", async () => {
  needs("tmux");
  const script = (seen) =>
    taskIn(seen.prompt).startsWith("Ask") ? { say: "QUESTION: Which <b>one</b> | why?" } : completes(seen);
  const { w, p, project } = await scene({
    script,
    settings: "parallel = 2",
    todo: [
      "Write the 修复登录 page, which has a very long title",
      "Ask me",
      command("false"),
      "Look <!-- clt type=gate -->",
    ],
  });
  const others = [1, 2, 3, 4].map(() =>
    project({ verify: "true", todo: [1, 2, 3, 4].map((n) => command(`touch ${n}`)) }),
  );
  await p.clt("agent git-commit enable");
  await Promise.all([p, ...others].map((one) => one.clt("run")));

  const report = await p.json("report");
  expect([report.landed, report.waiting, report.failed].map(({ length }) => length)).toEqual([17, 2, 1]);
  expect(report.tokens).toMatchObject({ input: 300, output: 60, runs: 2, unknown: 0 });
  const { next } = report.landed.at(-1);
  expect((await w.exec("sh", ["-c", next], { cwd: w.home })).stdout).toContain("diff --git");
  expect((await p.clt("report --markdown")).stdout).toContain(
    "| Ask me | It asks: Which \\<b\\>one\\</b\\> \\| why? |",
  );
  expect((await p.json("report --since 1ms")).landed).toEqual([]);
  expect((await p.json("report --since soon")).error.code).toBe("usage");

  const tmux = (...args) => w.exec("tmux", ["-S", `${w.folder}/tmux`, ...args], { cwd: w.home });
  await tmux("new-session", "-d", "-x", "80", "-y", "25", "clt report; cat");
  const screen = await w.until(async () => /^Landed[^]*Since .*/.exec((await tmux("capture-pane", "-p")).stdout)?.[0]);
  expect(screen.split("\n")).toHaveLength(24);
  expect(screen).toContain("no checks");
});

test("the report says why a queue does not start, and a wait for a person is no part of a run's time", async () => {
  const { p } = await scene({
    settings: "attempts = 1",
    todo: [
      command("touch broken; false", "id=aaa111"),
      command("true", "review=on id=bbb222"),
      command(": after", "after=bbb222"),
    ],
  });
  await p.clt("run");
  expect(await p.json("report")).toMatchObject({
    queued: 2,
    stalled: [{ reason: expect.stringContaining("with its changes in the checkout"), next: "clt why" }],
  });
  expect((await p.json("why")).next).toContain("clt revert aaa111");
  await p.clt("revert aaa111");
  expect((await p.clt("report")).stdout).toMatch(
    /touch broken; false +reverted .*Nothing is working through this board/s,
  );

  await p.clt("run bbb222");
  const [{ workedMs }] = await p.json("history bbb222");
  await p.clt("approve bbb222");
  const [done] = await p.json("history bbb222");
  expect(done).toMatchObject({ outcome: "done", workedMs });
  expect(workedMs).toBeLessThan(done.endedAt - done.startedAt);
});

test("`notify` is told, as text, of each thing that needs a person and of the queue emptying", async () => {
  const title = "Look at $(touch pwned)";
  const notify = `notify = 'echo "$CLT_EVENT $CLT_MESSAGE" >> "$HOME/told"; cat >> "$HOME/json"'`;
  const { w, p } = await scene({
    settings: notify,
    todo: [command("true"), `${title} <!-- clt type=gate -->`, command("exit 3")],
  });
  await p.clt("run");
  await p.clt("run");
  await w.until(() => w.pids().length === 0);
  expect(p.lines("../told").sort()).toEqual([
    "blocked project-1: exit 3: The command exited with 3.",
    "idle project-1: Nothing is left to run. 2 tasks wait for you.",
    `review project-1: ${title}: It is a gate.`,
  ]);
  expect(p.lines("../json").map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ event: "review", root: p.root, title }),
  );
  expect(p.exists("pwned")).toBe(false);
});
