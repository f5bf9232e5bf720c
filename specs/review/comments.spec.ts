import { expect, test } from "vitest";
import { shellAgent } from "../lanes/scene.ts";
import { command, scene } from "../runs/scene.ts";

test("comments on lines reach the agent with the lines, and a verdict on an older diff is refused", async () => {
  const { p } = await scene({
    settings: `git = "commit"\nreview = true\n${shellAgent("printf 'kept\\nnew\\n' | tee gr*", "echo more > more.txt")}`,
    files: { "größe:1: a.txt": "kept\nold\n" },
    todo: ["Resize <!-- clt id=size01 -->"],
  });
  await p.clt("run");
  const { revision } = await p.json("diff size01");
  const reject = (...comments) =>
    p.json(["reject", "size01", "--follow", "--expect", revision, ...comments.flatMap((one) => ["--comment", one])]);

  expect((await reject()).error.code).toBe("usage");
  expect((await reject("Just words")).error.code).toBe("usage");
  expect((await reject("other.txt:2: Where?")).error.message).toBe("The diff does not show line 2 of other.txt.");
  await reject("größe:1: a.txt:2: See b.txt:3: there", "größe:1: a.txt:-2: Keep this");
  expect(p.read("../prompt")).toContain(
    "In größe:1: a.txt, line 2, at “new”:\nSee b.txt:3: there\n\nIn größe:1: a.txt, on the removed line 2, at “old”:\nKeep this",
  );

  expect((await reject("more.txt:1: No")).error.code).toBe("stale");
  expect((await p.json(["approve", "size01", "--expect", revision])).error.code).toBe("stale");
  expect(p.git("rev-list", "--count", "HEAD")).toBe("1");
  await p.clt(["approve", "size01", "--expect", (await p.json("diff size01")).revision]);
  expect(p.git("rev-list", "--count", "HEAD")).toBe("2");
});

test("a lane lands only as it was seen", async () => {
  const { p } = await scene({
    settings: 'git = "commit"\nreview = true',
    todo: [command("touch a", "lane=web review=true")],
  });
  await p.clt("run");
  const { revision } = await p.json("lane diff web");
  await p.clt(["add", "--type", "command", "--lane", "web", "--review", "touch b"]);
  await p.clt("run");
  expect((await p.json(["lane", "land", "web", "--expect", revision])).error.code).toBe("stale");
  await p.clt(["lane", "land", "web", "--expect", (await p.json("lane diff web")).revision]);
  expect([p.exists("a"), p.exists("b")]).toEqual([true, true]);
});
