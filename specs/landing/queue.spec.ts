import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { boardFiles, command, inTurn, taskIn } from "../runs/scene.ts";
import {
  commitFiles,
  committing,
  done,
  expectToLand,
  heldJob,
  job,
  landed,
  pathsIn,
  whileRunning,
} from "./repositories.ts";

/** Two agents start from one commit. The second reports once the first has landed, and then takes `later` turns. */
async function rivals({ first, second, later, ...rest }) {
  const made = await committing({ todo: ["First", "Second"], settings: "parallel = 2", ...rest });
  const { w, p, prompts } = made;
  const seenAtRepair = [];
  w.model.script = async ({ prompt, turn, results }) => {
    const isFirst = taskIn(prompt) === "First";
    if (results.length > 0) return { say: done };
    await w.until(() => (isFirst ? prompts().length >= 2 : landed(p).length > 0));
    if (turn > 0) seenAtRepair.push(landed(p).length);
    return { run: isFirst ? first : [second, ...later][turn] };
  };
  expect(await p.json("run")).toMatchObject({ ended: 2 });
  return { ...made, seenAtRepair };
}

test("G11: of two tasks that pass alone and fail together, the second lands only once it is repaired", async () => {
  const { p, prompts, seenAtRepair } = await rivals({
    files: { "old-name": "x", "a.use": "old-name" },
    verify: "cat $(cat *.use)",
    first: "mv old-name new-name; echo new-name > a.use",
    second: "echo ' old-name' > b.use",
    later: ["echo new-name > b.use"],
  });
  expect(seenAtRepair).toEqual([1]);
  expect(prompts().at(-1).prompt).toContain("old-name: No such file");
  expect(p.git("show", "main:b.use")).toBe("new-name");
  expect(landed(p)).toHaveLength(2);
  expect(p.git("status", "--porcelain")).toBe("");
});

test("the agent resolves a conflict, and is asked again while a marker is left", async () => {
  const { p, prompts, seenAtRepair } = await rivals({
    files: { "shared.txt": "start\n" },
    first: "echo first > shared.txt",
    second: "echo second > shared.txt",
    later: ["touch beside-the-point", "grep -v '^[<=>]' shared.txt > both; mv both shared.txt"],
  });
  expect(seenAtRepair).toEqual([1, 1]);
  expect(prompts().at(-1).prompt).toContain("- shared.txt");
  expect(p.read("shared.txt")).toBe("first\nsecond\n");
  expect(p.git("log", "--patch", "main")).not.toContain("<<<<<<<");
  expect(p.git("status", "--porcelain")).toBe("");
});

test("markers that the agent never resolves do not land, and its work is kept", async () => {
  const { w, p } = await committing({ todo: ["Edit <!-- clt id=jjj111 -->"], files: { "shared.txt": "start\n" } });
  const meanwhile = () => (commitFiles(p, { "shared.txt": "person\n" }), { say: done });
  w.model.script = inTurn(["echo agent > shared.txt", meanwhile], done);
  await p.clt("run");
  expect(await p.json("why jjj111")).toMatchObject({ state: "blocked", reason: expect.stringContaining("shared.txt") });
  await p.clt("approve jjj111");
  expect(landed(p)).toEqual([]);
  expect(p.git("show", "refs/clt/work/jjj111/1:shared.txt")).toContain("agent");
});

test("a command whose result conflicts is blocked, and runs on the new tip when it is resumed", async () => {
  const { p, gate } = await committing({ todo: [], files: { "shared.txt": "start\n" } });
  commitFiles(p, boardFiles({ todo: [heldJob(gate, "echo task >> shared.txt")] }));
  await whileRunning({ p, gate }, () => commitFiles(p, { "shared.txt": "start\nperson\n" }));
  expect(await p.json("why jjj111")).toMatchObject({ state: "blocked" });
  await p.clt("resume jjj111 --follow");
  expect(p.git("show", "main:shared.txt")).toBe("start\nperson\ntask");
});

const two = [command("echo 1 > one"), command("echo 2 > two")];
const crlf = Object.entries(boardFiles({ todo: two })).map(([path, text]) => [path, text.replaceAll("\n", "\r\n")]);
const addGoal = async (p) => {
  await p.clt(["add", "The goal"]);
  for (const name of ["one", "two"])
    await p.clt(["add", `echo x > ${name}`, "--type", "command", "--parent", "todo 1"]);
};

test.each([
  ["Markdown", { todo: two }, () => {}],
  ["folder", { todo: two }, (p) => p.clt("expand")],
  ["mixed (Todo a folder)", { todo: two }, (p) => p.clt("expand todo")],
  ["mixed (Done a folder)", { todo: two }, (p) => p.clt("expand done")],
  ["mixed (Doing a folder)", { todo: two }, (p) => p.clt("expand doing")],
  ["CRLF", { files: Object.fromEntries(crlf) }, () => {}],
  ["CRLF by attribute", { files: { ...Object.fromEntries(crlf), ".gitattributes": "*.md eol=crlf\n" } }, () => {}],
  ["nested", { todo: [] }, addGoal],
])("a clean run on a %s board leaves `git status` clean", async (name, shape, arrange) => {
  const { p } = await committing(shape);
  expect((await arrange(p))?.code ?? 0).toBe(0);
  p.git("add", "--all");
  p.git("commit", "--allow-empty", "--message", "Arrange the board");
  await p.clt("run");
  if (name === "nested") {
    await p.clt("approve doing 1");
    await p.clt("run");
  }
  expect(new Set(Object.values(await p.states()))).toEqual(new Set(["done"]));
  expect(landed(p)).toHaveLength(name === "nested" ? 3 : 2);
  expect(p.git("status", "--porcelain", "--untracked-files=all")).toBe("");
});

test("G8: a task starts only from a base that holds the commit of the one it depends on", async () => {
  const { p } = await committing({
    todo: [job(), command("cp work.txt copy.txt", "id=kkk222 after=jjj111")],
    settings: "parallel = 2",
  });
  await p.clt("run jjj111");
  // The card stays Done while its commit leaves the branch.
  p.git("branch", "aside");
  p.git("reset", "HEAD~");
  renameSync(p.path("work.txt"), p.path("../work.txt"));
  await p.clt("run");
  expect((await p.json("why kkk222")).reason).toContain("whose commit is not in main");
  p.git("reset", "--hard", "aside");
  await p.clt("run");
  expect(p.git("show", "main:copy.txt")).toBe("task");
});

test("G6, G10: the person's stash is left alone, and the message holds neither the card's body nor the reply", async () => {
  const { p, prompts } = await committing({
    todo: ["Rotate the key. <!-- clt id=jjj111 -->\n  The old one is hunter2."],
    files: { "mine.txt": "old\n" },
    script: inTurn(["echo new > key", "I used swordfish.\nCOMPLETED: Replaced it with swordfish."]),
  });
  p.write("mine.txt", "stashed\n");
  p.git("stash");
  const stash = p.git("stash", "list", "--format=%H");
  p.write("mine.txt", "dirty\n");
  await p.clt("run");
  expect(prompts()[0].prompt).toMatch(/do not .*stash/);
  expect(p.git("stash", "list", "--format=%H")).toBe(stash);
  expect(p.read("mine.txt")).toBe("dirty\n");
  expect(p.git("log", "-1", "--format=%B")).toBe(
    `Rotate the key.\n\nCLT-Task: codex:${prompts()[0].thread}\nCLT-Run: jjj111/1`,
  );
});

test("a task's own commits are folded into one, and its edits to the board stay out", async () => {
  const work = "touch a; git add a; git commit -qm a; echo '- Planted' >> tasks/backlog.md; touch b";
  const { p } = await committing({ todo: [job(work)] });
  await expectToLand(p);
  expect(p.git("rev-list", "--count", "main")).toBe("2");
  expect(pathsIn(p, "main")).toEqual(["a", "b", "tasks/done.md", "tasks/todo.md"]);
});
