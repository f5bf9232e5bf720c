import { expect, test } from "vitest";
import { commitFiles } from "../landing/repositories.ts";
import { shellAgent } from "../lanes/scene.ts";
import { command, scene } from "../runs/scene.ts";

const modes = ["off", "commit"];

test("tasks wait in Review without holding each other up, and one command approves them all", async () => {
  const { p } = await scene({
    settings: 'git = "commit"',
    verify: "true",
    todo: ["a", "b", "c"].map((name) => command(`touch ${name}`, "review=true")),
  });
  await p.clt("run");
  expect(Object.values(await p.states())).toEqual(["review", "review", "review"]);
  expect(p.exists("a")).toBe(false);
  expect((await p.json("approve")).error.code).toBe("usage");
  expect((await p.clt("approve doing 1")).code).toBe(0);
  // The other two are rebased cleanly, which keeps their approval.
  expect((await p.clt("approve --all")).stdout).toContain("2 tasks done.");
  expect([p.git("rev-list", "--count", "HEAD"), p.git("status", "--porcelain")]).toEqual(["4", ""]);
});

test("a repair after approval needs approval again, and `diff` can show just the repair", async () => {
  const { p } = await scene({
    settings: `git = "commit"\nreview = true\n${shellAgent("touch work", "touch glue")}`,
    todo: ["Work"],
    verify: "! test -e work -a -e theirs || test -e glue",
  });
  await p.clt("run");
  expect((await p.json("diff doing 1 --since-approval")).error.message).toContain("has not been repaired");
  commitFiles(p, { theirs: "" });
  expect(await p.json("approve doing 1")).toMatchObject({
    failed: true,
    tasks: [{ state: "review", reason: expect.stringContaining("repaired after you approved") }],
  });
  expect((await p.json("diff doing 1 --since-approval")).files).toEqual(["glue"]);
  expect((await p.json("diff doing 1")).files).toEqual(["glue", "work"]);
  await p.clt("approve doing 1");
  expect(p.exists("glue")).toBe(true);
});

test.each(modes)(
  "with Git %s, a rejection goes on from the work, or starts over and keeps the old attempt",
  async (git) => {
    const agent = shellAgent("touch first", "test -e first && touch second", "test -e first || touch fresh");
    const { p } = await scene({
      settings: `git = "${git}"\nreview = true\n${agent}`,
      todo: ["Work <!-- clt id=www111 -->"],
    });
    await p.clt("run");
    await p.clt("reject www111 More --follow");
    expect((await p.json("diff www111")).files).toEqual(["first", "second"]);
    await p.clt("reject www111 Otherwise --start-over --follow");
    const [first, second, third] = p.lines("../turns").map((line) => line.split(" "));
    expect([first[0], second, third]).toEqual([
      "begun",
      ["resumed", first[1]],
      ["begun", expect.not.stringContaining(first[1])],
    ]);
    expect(p.read("../prompt")).toContain("Otherwise");
    expect((await p.json("diff www111")).files).toEqual(["fresh"]);
    const [old] = p.git("for-each-ref", "--format=%(refname)", "refs/clt/work/www111/2*").split("\n");
    expect(p.git("ls-tree", "--name-only", old)).toMatch(/^first\nsecond/);
    await p.clt("approve www111");
    expect(["first", "fresh"].map(p.exists)).toEqual([false, true]);
  },
);

test.each([...modes, "push"])(
  "with Git %s, `revert` takes back one task's change and nothing else, and reopens its card",
  async (git) => {
    const numbers = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
    const { p } = await scene({
      settings: `git = "${git}"`,
      files: { file: numbers },
      todo: [
        command("sed -i s/1/one/ file; printf '\\377\\0' > binary", "id=aaa111"),
        command("sed -i s/9/nine/ file"),
      ],
    });
    p.git("init", "--bare", "../remote");
    p.git("remote", "add", "origin", "../remote");
    p.git("push", "--set-upstream", "origin", "main");
    await p.clt("run");
    p.write("mine", "uncommitted");
    expect(await p.clt("revert aaa111")).toMatchObject({ code: 0, stdout: expect.stringContaining("in Todo again") });
    expect([p.read("file"), p.exists("binary"), p.read("mine")]).toEqual([
      numbers.replace("9", "nine"),
      false,
      "uncommitted",
    ]);
    expect(await p.json("why aaa111")).toMatchObject({ status: "todo", state: "ready" });
    expect((await p.json("history aaa111"))[0].outcome).toBe("reverted");
    expect((await p.json("revert aaa111")).error.message).toContain("no change on record");
    if (git !== "off")
      expect([p.git("log", "-1", "--format=%s").slice(0, 7), p.git("status", "--porcelain")]).toEqual([
        "Revert ",
        "?? mine",
      ]);
    if (git === "push") expect(p.git("-C", "../remote", "rev-parse", "main")).toBe(p.git("rev-parse", "HEAD"));
    await p.clt("run");
    expect(p.read("file")).toBe(numbers.replace("1", "one").replace("9", "nine"));
  },
);

test.each(modes)(
  "with Git %s, a change that was changed again is not reverted, and one in Review can be",
  async (git) => {
    const { p } = await scene({
      settings: `git = "${git}"`,
      todo: [
        command("echo a > file", "id=aaa111"),
        command("echo b > file"),
        command("touch waiting", "id=ccc333 review=true"),
      ],
    });
    await p.clt("run");
    expect((await p.clt("revert ccc333")).code).toBe(0);
    expect([p.exists("waiting"), (await p.json("why ccc333")).state]).toEqual([false, "ready"]);
    expect(await p.clt("revert aaa111")).toMatchObject({ code: 1 });
    expect([p.read("file"), (await p.json("why aaa111")).status]).toEqual(["b\n", "done"]);
  },
);

test("a receipt says who ran, against what, with which result, at what cost, and as which commit", async () => {
  const { p, prompts } = await scene({ settings: 'git = "commit"\nreview = true', verify: "true" });
  await p.clt(["add", "Work", "--criteria", "It works", "--model", "gpt-5.5"]);
  await p.clt("run");
  await p.clt("reject doing 1 More --follow");
  await p.clt("approve doing 1");
  expect(await p.json("receipt done 1")).toMatchObject({
    run: 2,
    ranBy: { agent: "codex", model: "gpt-5.5" },
    session: `codex:${prompts()[0].thread}`,
    criteria: ["It works"],
    report: "Did it.",
    approved: true,
    checks: "passed",
    verify: ["true"],
    diffstat: expect.stringContaining("work.txt | 2"),
    tokens: { input: 200, output: 40 },
    commit: p.git("rev-parse", "HEAD"),
  });
  expect(await p.json("receipt done 1 --run 1")).toMatchObject({
    outcome: "review",
    commit: null,
    tokens: { input: 200 },
  });
  expect((await p.clt("receipt done 1")).stdout).toContain(`${p.git("rev-parse", "HEAD")} on main`);
});

test("`clt done` on a task in Review says that its work has not landed, and where that is kept", async () => {
  const { p } = await scene({ settings: 'git = "commit"', todo: [command("touch a", "id=www111 review=true")] });
  await p.clt("run");
  expect((await p.clt("done doing 1")).stdout).toContain("kept under refs/clt/work/www111/");
  expect(p.git("ls-tree", "--name-only", "refs/clt/work/www111/1", "a")).toBe("a");
});

test.each(modes)("with Git %s, an agent that guts the script behind `npm test` waits in Review", async (git) => {
  const scripts = { test: "npm run unit", unit: "sh scripts/unit.sh" };
  const { p } = await scene({
    settings: `git = "${git}"\n${shellAgent("echo 'exit 0' > scripts/unit.sh")}`,
    verify: "npm test",
    files: { "package.json": JSON.stringify({ scripts }), "scripts/unit.sh": "exit 1\n" },
    todo: ["Fix it"],
  });
  expect((await p.clt("run")).stdout).toContain("whether work is good: scripts/unit.sh");
  expect(await p.states()).toEqual({ "Fix it": "review" });
});
