import { expect, test } from "vitest";
import { command, inTurn, scene } from "../runs/scene.ts";
import { servesDisplay } from "./reach.ts";
import { visit } from "./scene.ts";

const reviewed = 'git = "commit"\nreview = true';

test.each([
  ["desktop", false],
  ["phone", true],
])("on a %s (behind TLS: %s): add a task, watch it run, comment, reject, approve", async (screen, proxied) => {
  const { w, p, gate, prompts } = await scene({
    settings: reviewed,
    verify: "true",
    files: { "cart.js": "let sum = 0;\n" },
  });
  const held = gate();
  const rest = async () => (await w.exec("sh", ["-c", held.wait]), { say: "COMPLETED: Coupons count." });
  w.model.script = inTurn(
    ["echo 'sum -= coupon;' >> cart.js; expr 6000 + 7", rest],
    ["echo 'sum = Math.max(sum, 0);' >> cart.js", "COMPLETED: It stops at zero."],
  );
  const { page, sees, button, link, field, touch, overflows, origin } = await visit(p, { screen, proxied });
  expect(origin.startsWith("https:")).toBe(proxied);
  await sees(".empty", "Nothing needs you");

  await link("Projects");
  await link("project-1");
  await button("New task");
  await field("Task").fill("Apply coupons\n- Before tax");
  await button("Add task");
  await link("Apply coupons");
  await sees(".details li", "Before tax");
  await button("Run");
  await sees(".log .output", "6007");
  await sees(".standing", "running");
  expect(await overflows()).toBe(false);
  held.open();

  await touch(page.locator(".code.added", { hasText: "sum -= coupon;" }));
  await field("Comment on cart.js:2").fill("This can go below zero.");
  await page.reload();
  await sees(".comment", "This can go below zero.");
  await sees(".side .count", "1");
  expect(await overflows()).toBe(false);
  await button("Reject…");
  await button("Send back");
  await sees(".code.added", "Math.max");
  expect(prompts()).toHaveLength(2);
  expect(prompts()[1].prompt).toContain("In cart.js, line 2, at “sum -= coupon;”:\nThis can go below zero.");
  expect(await page.locator(".comment").count()).toBe(0);

  await button("Approve");
  await sees(".standing", "Committed as");
  expect(p.git("log", "--format=%s").split("\n")).toEqual([expect.stringContaining("Apply coupons"), "Start"]);
  expect(p.git("show", "HEAD:cart.js")).toBe("let sum = 0;\nsum -= coupon;\nsum = Math.max(sum, 0);");

  await link("Cost");
  await sees(".totals", "Runs2");
  await sees(".shares", "Apply coupons");
  expect(await page.locator(".chart i").count()).toBeGreaterThan(0);
  expect(await overflows()).toBe(false);
});

test("a diff is not swapped under its reader, and approving it after it has changed does nothing", async () => {
  const { p } = await scene({ settings: reviewed, todo: [command("echo more >> notes.txt", "id=note01 review=true")] });
  await p.clt("run");
  const { page, sees, button } = await visit(p, { at: "/p/project-1/t/note01/changes" });
  await sees(".code.added", "more");
  await p.clt("reject note01 Again --follow");
  await sees(".notice", "There are newer changes");
  await button("Approve");
  await sees(".toast", "no longer the ones that you saw");
  expect([await page.locator(".code.added").count(), p.exists("notes.txt")]).toEqual([1, false]);

  await button("Show them");
  await button("Approve");
  await sees(".toast", "Approved");
  expect(p.read("notes.txt")).toBe("more\nmore\n");
});

test("a task whose card has gone is approved or deleted from its page, and one that has landed is reverted", async () => {
  const todo = ["keep01", "drop01"].map((id) => command(`touch ${id}`, `id=${id} review=true`));
  const { w, p } = await scene({ settings: reviewed, todo: [...todo, "Broken <!-- clt id=bad001 type=nope -->"] });
  await p.clt("run");
  p.write("tasks/doing.md", "");
  const { page, sees, button, link, go } = await visit(p);
  await sees(".need", "Broken");
  expect(await page.getByRole("button", { name: "Resume" }).count()).toBe(0);
  await link("touch drop01");
  await sees(".standing", "Its card has left the board.");
  await button("Delete");
  await sees("dialog", "keeps its work");
  await button("Delete");
  await sees(".toast", "Deleted");
  await go("/p/project-1/t/keep01");
  await sees(".file", "keep01");
  await button("Approve");
  await sees(".toast", "Approved");
  expect([p.exists("keep01"), p.exists("drop01")]).toEqual([true, false]);

  await p.clt(["add", "touch third", "--type", "command"]);
  await p.clt("run");
  await p.clt("approve --all");
  await w.until(() => p.exists("third"));
  await go("/p/project-1");
  await button("Actions for touch third");
  await button("Revert");
  await sees("dialog", "is taken back");
  await button("Revert");
  await sees(".toast", "Reverted");
  expect(p.exists("third")).toBe(false);
});

test("what needs a person in any project is dealt with from the first page", async () => {
  const { w, p, project } = await scene({
    settings: 'git = "commit"\nparallel = 3',
    todo: [
      command("clt ask Where --option eu --option us > region.txt", "id=asks01"),
      "Sign off <!-- clt type=gate id=gate01 -->",
      command("touch stacked.txt", "lane=web review=true"),
    ],
  });
  const other = project({ todo: [command("test -e ready", "id=fail01"), command("sleep 600", "id=long01")] });
  for (const one of [p, other]) await one.clt("agent register");
  await p.clt("run --detach");
  await other.clt("run fail01");
  await other.clt(["schedule", "add", "nightly", "--command", "true", "--cron", "@daily"]);
  const { page, sees, button, link, go, touch, overflows } = await visit(p, { screen: "phone" });
  await sees(".side .count", "4");
  expect(await overflows()).toBe(false);

  await button("eu");
  await w.until(() => p.exists("region.txt"));
  expect(p.read("region.txt")).toBe("eu\n");

  await link("Review Sign off");
  await button("Approve");
  await sees(".standing", "done");

  await go("/");
  await link("Review Lane web");
  await sees(".file", "stacked.txt");
  await button("Land 1 task");
  await sees(".toast", "Landed the lane web.");
  expect(p.exists("stacked.txt")).toBe(true);

  await go("/");
  await other.clt(["edit", "fail01", "true"]);
  await button("Resume");
  await touch(page.locator("dialog [type=submit]"));
  await sees(".empty", "Nothing needs you");

  await go("/p/project-2/t/long01");
  await button("Run");
  await sees(".standing .badge", "running");
  const stop = page.getByRole("button", { name: "Stop" });
  await stop.dispatchEvent("click", { detail: 2 });
  expect(await stop.getAttribute("aria-busy")).toBe("false");
  await button("Stop");
  await sees(".standing .badge", "stopped");
  expect((await other.states())["sleep 600"]).toBe("stopped");
  await button("Resume");
  await sees(".standing .badge", "running");

  await go("/p/project-2/schedules");
  await sees(".panel", /nightly.*@daily/);
});

test("a dead daemon and a paused account are said, and a run's display has its tab", async () => {
  const { p, killDaemon } = await scene({
    env: { CLT_AGENT_CODEX_PATH: "/nonexistent/codex" },
    // The pause must last until it has been seen.
    settings: 'agent = "codex"\nbackoff = 600',
    files: { "display.cjs": servesDisplay(`(request, response) => response.end("A screen")`) },
    todo: [command("node display.cjs", "id=shows1"), "Think <!-- clt id=think1 -->"],
  });
  await p.clt("run shows1 --detach");
  const { page, faults, sees, button, link, go } = await visit(p, { args: ["--allow-gfx", "--gfx-port", "0"] });
  await sees(".row", "node display.cjs");
  await killDaemon();
  await sees(".banner", "The daemon is not running");
  await button("Restart it");
  await page.locator(".banner").waitFor({ state: "detached" });

  await link("node display.cjs");
  await link("Display");
  await page.frameLocator("iframe").getByText("A screen").waitFor();
  // A display has an origin of its own.
  expect(faults.splice(0)).toEqual([`It reached ${await page.locator("iframe").getAttribute("src")}`]);
  await button("Stop");
  await sees(".standing .badge", "stopped");

  await p.clt("run think1");
  await go("/");
  await sees(".need", /Think.*codex.*Try now/i);
});

test("markup in titles, logs, diffs, reports and questions is only text", async () => {
  const markup = `<img src=x onerror=alert(1)><script>alert(2)</script><a href="javascript:alert(3)">x</a>`;
  const { p } = await scene({
    settings: reviewed,
    files: { "markup.txt": `${markup}\u202e\n` },
    todo: [`${markup} <!-- clt id=evil01 -->\n  - ${markup}`],
    script: inTurn(["cat markup.txt | tee '<img src=y>'", `QUESTION: ${markup}`], `COMPLETED: ${markup}`),
  });
  await p.clt("run");
  const { page, sees, go, field, button } = await visit(p);
  const isInert = async (...selectors) => {
    for (const selector of selectors) await sees(selector, markup);
    expect(
      await page.locator("body :is(img:not(.brand img), script, a:not([href^='#/'], [href=inspector]))").count(),
    ).toBe(0);
  };
  await isInert(".need .what > a", ".need .prose");
  await go("/p/project-1");
  await isInert(".card a", ".card .line");
  await go("/p/project-1/t/evil01/log");
  await isInert("h1", ".thread", ".log .output", ".bullets");
  await field("Your reply").fill(markup);
  await button("Reply");
  await sees(".standing", "needs review");
  await go("/p/project-1/t/evil01/changes");
  await isInert(".code.added", "aside blockquote", "aside .posts .run", "aside .posts .person");
  await sees(".file summary", "<img src=y>");
  await sees(".code.added", "⟨U+202E⟩");

  await go(`/p/project-1/t/${encodeURIComponent("../../evil01")}`);
  await sees(".empty", "No such task");
  await go(`/p/${encodeURIComponent(markup)}`);
  await isInert(".empty");
});
