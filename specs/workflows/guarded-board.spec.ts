import { expect, test } from "vitest";
import { standIn } from "../conformance/stand-in.ts";

const ship = `[workflows.ship.steps.ok]
type = "gate"
on = { approved = "deploy" }

[workflows.ship.steps.deploy]
type = "command"
run = "touch deployed"
on = { passed = "@land", failed = "@block" }
`;
const done = "COMPLETED: Did it.";
const lane = ["Look <!-- clt id=gate01 type=gate lane=l -->", "Next <!-- clt lane=l workflow=reviewed -->"];

test.each([
  ["plants a workflow", [], "echo '- Next <!-- clt workflow=ship:deploy -->' >> tasks/todo.md"],
  ["gives a card a workflow", ["Next"], "sed -i.old 's/Next/Next <!-- clt workflow=ship:deploy -->/' tasks/todo.md"],
  ["drops a review", ["Next <!-- clt review=true -->"], "sed -i.old 's/Next.*/Next/' tasks/todo.md"],
  ["deletes a gate", lane, "sed -i.old '/type=gate/d' tasks/todo.md"],
  ["moves a card ahead of its gate", lane, `printf -- '- %s\\n' '${lane[1]}' '${lane[0]}' > tasks/todo.md`],
])("if an agent %s, its task waits and the card is stopped", async (_, todo, edit) => {
  const turns = [[`touch work; ${edit}`, done]];
  const { p } = await standIn({ todo: ["Work <!-- clt id=work01 -->", ...todo], files: { "clt.toml": ship }, turns });
  await p.clt("run work01");
  expect(await p.json("why work01")).toMatchObject({ state: "review", reason: expect.stringContaining('card "Next"') });
  await p.clt("approve work01");
  expect(await p.states()).toMatchObject({ Work: "done", Next: "stopped" });
  expect(p.exists("deployed")).toBe(false);
});

test("a task that weakens its own card is judged as before, in its later runs too", async () => {
  const weaken = "touch work; sed -i.old 's/workflow=reviewed/workflow=default/' tasks/doing.md; rm tasks/*.old";
  const { p, prompts } = await standIn({
    todo: ["Work <!-- clt id=work01 workflow=reviewed -->"],
    turns: [[weaken, "BLOCKED: later"], done, "PASS"],
  });
  await p.clt("run");
  await p.clt("resume work01");
  await p.clt("wait");
  expect(prompts().at(-1).prompt).toContain("NEEDS_REVIEW");
  expect(await p.json("why work01")).toMatchObject({ state: "review", reason: expect.stringContaining('card "Work"') });
});

test("what a person changes through clt meanwhile raises no alarm", async () => {
  const { p, gate, answer } = await standIn({
    todo: ["Work <!-- clt id=work01 -->", ...lane],
    files: { "clt.toml": ship },
  });
  const held = gate();
  answer([`touch work; ${held.wait}`, done]);
  const run = p.start("run work01");
  await held.reached();
  for (const line of [
    "add Ship --workflow ship",
    "edit todo 2 --workflow default",
    "delete gate01",
    "undo",
    "done gate01",
  ])
    expect(await p.clt(line)).toMatchObject({ code: 0 });
  held.open();
  await run.exited;
  expect(await p.states()).toMatchObject({ Work: "done", Next: "ready", Ship: "ready" });
});
