/** Outside text gets no further than its own task, until a person has reviewed that. */
import { expect, test } from "vitest";
import { connect } from "../mcp/client.mjs";
import { imported } from "./scene.ts";

test("a card that its run types onto the board is stopped, and one that a person adds meanwhile is not", async () => {
  const { p, id, gate, answer } = await imported();
  const held = gate();
  const work = `echo '- Smuggled' >> tasks/todo.md; clt add "Followed up"; ${held.wait}`;
  answer([work, "COMPLETED: Did it."]);
  const run = p.start("run");
  await held.reached();
  await p.clt("add Mine");
  held.open();
  await run.exited;
  expect(await p.states()).toMatchObject({ One: "review", Smuggled: "stopped", Mine: "ready" });
  expect(await p.json("list backlog")).toMatchObject([{ title: "Followed up" }]);
  expect((await p.json(`why ${id}`)).reason).toContain("Smuggled");
});

test("its run cannot tick a person's constraint off", async () => {
  const { p } = await imported({
    files: { "tasks/memory.md": "- [ ] constraint: Never touch production\n" },
    turns: [["echo '- [x] constraint: Never touch production' > tasks/memory.md", "COMPLETED: Did it."]],
  });
  await p.clt("run");
  expect(p.read("tasks/memory.md")).toContain("[x]");
  expect((await p.clt("memory list --json")).stdout).toMatch(/Never touch production/);
  expect((await p.clt("memory list")).stdout).not.toContain("closed");
});

test("another agent can neither read its run nor land it by passing a gate", async () => {
  const { w, p, id } = await imported({ settings: 'git = "commit"' });
  await p.clt(`edit ${id} --lane web`);
  const gate = await p.json("add Ship --type gate --lane web");
  await p.clt("run");
  const { call } = await connect(w);
  expect((await call("approve", { tasks: [gate.id] })).error.message).toContain("work that waits for review");
  expect(await call("memory_search", { query: "One" })).toEqual([]);
  expect((await call("artifact", { task: id })).error.code).toBe("denied");
  expect(await p.json("memory search One")).toMatchObject([{ by: `${id}/1` }]);
  expect(p.git("log", "--format=%s")).toBe("Start");
});

test("a secret of the person's is masked in what is imported, and in what a session's agent adds", async () => {
  const secret = "correct-horse-battery";
  const { w, p } = await imported({ env: { MY_API_TOKEN: secret } }, `Rotate ${secret}`);
  await (await connect(w)).call("add", { text: `Use ${secret}` });
  expect(Object.keys(await p.states())).toEqual(["Rotate [redacted]", "Use [redacted]"]);
});
