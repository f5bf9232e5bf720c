import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { boardFiles, command, scene } from "../runs/scene.ts";
import { freePort, startConsole } from "./reach.ts";
import { visit } from "./scene.ts";

const at = "/p/project-1";
const titlesIn = async (p, status) => (await p.json(`list ${status}`)).map(({ title }) => title);

test("by keyboard alone: add, reorder, move, undo, comment on a line, reject and approve", async () => {
  const { p } = await scene({
    settings: 'git = "commit"',
    todo: ["One", "Two", command("seq 3 >> n.txt", "id=seq001 review=true")],
  });
  await p.clt("run seq001");
  const { page, press, sees, column } = await visit(p);
  const tabTo = async (selector, key = "Tab") => {
    await sees(selector);
    for (let left = 40; left > 0 && (await page.locator(selector).and(page.locator(":focus")).count()) === 0; left--)
      await press(key);
  };

  await press("p");
  await tabTo(".tile a");
  await press("Enter");
  await column("todo", ["One", "Two"]);
  await press("n");
  await sees("dialog textarea:focus");
  await page.keyboard.type("Three");
  await press("Control+Enter");
  await column("todo", ["One", "Two", "Three"]);

  await tabTo("[data-name=todo] .what > a");
  await press("ArrowDown", "ArrowDown", "Shift+ArrowUp");
  await column("todo", ["One", "Three", "Two"]);
  await press("Shift+ArrowUp");
  await column("todo", ["Three", "One", "Two"]);
  await press("Shift+ArrowRight");
  await sees("[data-name=doing] a:focus", "Three");
  await press("u");
  await sees("[data-name=todo] a:focus", "Three");
  await press("m");
  await sees("dialog h2", "Three");
  await press("Escape");
  await sees("a:focus", "Three");
  expect(await titlesIn(p, "todo")).toEqual(["Three", "One", "Two"]);

  await press("ArrowRight", "Enter");
  await tabTo(".file summary");
  await press("ArrowDown", "ArrowDown", "Enter");
  await sees("textarea:focus");
  await page.keyboard.type("Not two");
  await press("Control+Enter");
  await sees(".number:focus", "2");
  await tabTo(".verdict button:first-of-type");
  await press("Enter");
  await sees("dialog .comment", /n\.txt:2.*Not two/);
  await press("Control+Enter");
  await sees(".counts", "+6");
  await tabTo(".verdict .primary");
  await press("Enter");
  await sees(".toast", "Approved");
  expect(p.lines("n.txt")).toHaveLength(6);
});

test("an edit over a change that was not seen is refused, and the text stays", async () => {
  const { p } = await scene({ git: false, todo: ["Old words <!-- clt id=word01 -->", "Nameless"] });
  const { page, sees, button, field, go, link } = await visit(p, { at: `${at}/t/word01` });
  await button("Edit");
  await field("Task").fill("My words\n- My criterion");
  await p.clt(["edit", "word01", "Their words"]);
  await sees("dialog blockquote", "Their words");
  await button("Save");
  await sees("dialog .bad", "nothing was saved");
  expect(await titlesIn(p, "todo")).toEqual(["Their words", "Nameless"]);

  await page.reload();
  await button("Edit");
  expect(await field("Task").inputValue()).toBe("My words\n- My criterion");
  await field("Save my text over that").check();
  await page.locator("dialog summary").click();
  await field("after").fill("nosuch");
  await button("Save");
  await sees("dialog .bad", "No task has the id nosuch");
  await field("after").fill("");
  await field("effort").selectOption("high");
  await button("Save");
  await sees("h1", "My words");
  expect(await p.json("show word01")).toMatchObject({ criteria: ["My criterion"], options: { effort: "high" } });

  // Looking gives a card no id, and it is still found after its title has changed.
  await go(at);
  await link("Nameless");
  await button("Edit");
  await field("Task").fill("Named");
  await button("Cancel");
  await p.clt("add First --position 1");
  await page.waitForURL(/todo\.3/);
  await button("Edit");
  await button("Save");
  await sees("h1", "Named");
  expect(await p.json("show todo 3")).toMatchObject({ id: null, title: "Named" });
});

test("cards are dragged, and a long column is shown a part at a time and searched whole", async () => {
  const done = Array.from({ length: 500 }, (_, at) => `Finished ${at + 1}.`);
  const { p } = await scene({ git: false, todo: ["A", "B", "C"], doing: ["X", "Y"], done });
  const { page, column, button, field } = await visit(p, { at });
  const card = (name) => page.locator(".card", { has: page.getByRole("link", { name, exact: true }) });
  await card("A").dragTo(card("C"));
  await column("todo", ["B", "C", "A"]);
  await card("C").dragTo(card("Y"));
  await column("doing", ["X", "C", "Y"]);
  await page.locator(".toast").getByRole("button", { name: "Undo" }).click();
  await column("todo", ["B", "C", "A"]);

  await column("done", done.slice(0, 30));
  await button("Show more of 470");
  await column("done", done.slice(0, 130));
  await field("Search tasks").fill("finished 499");
  await column("done", ["Finished 499."]);
});

test("by touch: reorder, move, nest, delete and undo", async () => {
  const { p } = await scene({ git: false, todo: ["A", "B", "C"] });
  const { page, sees, column, button, link, field, overflows } = await visit(p, { screen: "phone", at });
  // A toast then stays, however slow the machine is.
  await page.evaluate("{ const set = setTimeout; window.setTimeout = (does, ms) => ms === 7000 || set(does, ms) }");
  const choose = async (title, action) => (await button(`Actions for ${title}`), button(action));
  await choose("C", "To the top");
  await column("todo", ["C", "A", "B"]);
  await choose("A", "Backlog");
  await column("backlog", ["A"]);
  await choose("B", "Delete");
  await column("todo", ["C"]);
  await button("Undo");
  await column("todo", ["C", "B"]);
  await choose("C", "Done");
  await sees(".toast", "Moved");
  await p.clt("status done 1 todo --position 1");
  await button("Undo");
  await sees(".toast", "nothing was undone");
  await column("todo", ["C", "B"]);

  await choose("B", "Add subtask");
  await field("Task").fill("B1");
  await button("Add task");
  await link("0/1 subtasks");
  await button("New subtask");
  await field("Task").fill("B2");
  expect(await overflows()).toBe(false);
  await button("Add task");
  await column("todo", ["B1", "B2"]);
  await link("B2");
  await sees(".crumbs", "project-1B");
  expect([await titlesIn(p, "--parent todo 2"), await titlesIn(p, "backlog")]).toEqual([["B1", "B2"], ["A"]]);
});

test("it follows outside edits, says when the folder is missing or it is offline, and comes back by itself", async () => {
  const { p } = await scene({ git: false, todo: ["Before"] });
  await p.clt("agent register");
  const args = ["--port", String(await freePort())];
  const { page, running, faults, sees, column, button, field } = await visit(p, { args, at });
  p.write(boardFiles({ todo: ["Edited"] }));
  await column("todo", ["Edited"]);
  rmSync(p.root, { recursive: true });
  await sees(".notice", "is missing");
  expect([await page.locator(".card").count(), await page.getByText("clt init").count()]).toEqual([0, 0]);

  running.kill("SIGTERM");
  await sees(".banner", "Offline");
  await button("New task");
  await field("Task").fill("Typed offline");
  await button("Add task");
  await sees("dialog .bad", "could not be reached");
  p.write(boardFiles({ todo: ["Meanwhile"] }));
  await startConsole(p, args);
  await page.locator(".banner").waitFor({ state: "detached" });
  await button("Add task");
  await column("todo", ["Meanwhile", "Typed offline"]);
  expect(faults.splice(0).filter((fault) => !/ERR_CONNECTION_(REFUSED|RESET)/.test(fault))).toEqual([]);
});

test("a connection that has fallen silent is replaced, and a browser that is logged out shows nothing", async () => {
  const { w, p } = await scene({ git: false, todo: ["Before"] });
  const { page, proxy, faults, sees, column, button, field } = await visit(p, { screen: "phone", proxied: true, at });
  await button("New task");
  await field("Task").fill("After");
  await page.clock.install();
  proxy.fallSilent();
  await button("Add task");
  const inTime = (isSo) =>
    w.until(async () => {
      if (await isSo()) return true;
      await page.evaluate("dispatchEvent(new Event('online'))");
      await page.clock.fastForward(8_000);
    });
  await inTime(() => page.locator("dialog .bad", { hasText: "could not be reached" }).count());
  await page.locator(".banner").waitFor({ state: "detached" });
  await button("Add task");
  await column("todo", ["Before", "After"]);

  await p.clt("serve revoke --all");
  await sees(".banner", "not logged in");
  expect(await page.locator("main").textContent()).toBe("");
  faults.length = 0;
});

test("a long log and a long diff are drawn only in part, and a terminal opens only when asked", async () => {
  const { p } = await scene({ todo: [command("seq 5000 | tee n.txt", "id=long01 review=true")] });
  await p.clt("run");
  const { page, sees, go, button, link } = await visit(p, { at: `${at}/t/long01`, args: ["--allow-shell"] });
  await sees(".counts", "+5000");
  expect(await page.locator(".code").count()).toBeLessThan(500);
  await page.locator(".diff").press("End");
  await sees(".code.added", "5000+5000");

  await link("Log");
  await sees(".log .output", "5000");
  expect(await page.locator(".log p").count()).toBe(300);
  await button("Show earlier lines");
  await sees(".log .output", "4100");

  await go(`${at}/terminal`);
  await sees(".empty", "A shell in this project");
  expect(await page.locator("iframe").count()).toBe(0);
  await button("Open terminal");
  const terminal = page.frameLocator("iframe");
  await terminal.locator(".xterm-rows", { hasText: /[$#]/ }).waitFor();
  await terminal.locator("textarea").pressSequentially("wc -l n.txt\n");
  await terminal.locator(".xterm-rows", { hasText: "5000 n.txt" }).waitFor();
});
