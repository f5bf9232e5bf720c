import { expect, test } from "vitest";
import { opened } from "./session.ts";

const small = { columns: 80, rows: 24, env: { NO_COLOR: "1" } };

/** Steps in a row. Each is shell text, or the lines of its table without its wires. */
function chain(steps: Record<string, string>): string {
  const names = Object.keys(steps);
  const table = (name: string, at: number) => {
    const own = steps[name].startsWith("type =") ? steps[name] : `type = "command"\nrun = '''${steps[name]} '''`;
    const [good, bad] = own.includes('"gate"') ? ["approved", "rejected"] : ["passed", "failed"];
    return `[workflows.flow.steps.${name}]\n${own}\non = { ${good} = "${names[at + 1] ?? "@land"}", ${bad} = "@block" }\n`;
  };
  return names.map(table).join("\n");
}

const flow = (steps: Record<string, string>, more = {}) =>
  opened({
    git: false,
    todo: ["Work <!-- clt id=flow01 workflow=flow -->"],
    files: { "clt.toml": chain(steps) },
    terminal: small,
    ...more,
  });

const asks = 'clt ask "Which region?" --option eu --option us > out';

test("a question of a step that is still running is marked, and Enter answers it with an option", async () => {
  const { p, board } = await flow({ ask: asks });
  await board.runs();
  await board.shows("▌? Work", "? Which region?", "eu / us", "1 needs you", "Enter answer");
  expect(await p.states()).toEqual({ Work: "running" });
  board.press("Enter", "Enter");
  await board.shows("○ eu", "○ us", "empty");
  board.press("Down", "Down");
  await board.shows("● us");
  board.press("Enter");
  await board.holds({ Done: ["Work"] });
  expect(p.read("out")).toBe("us\n");
});

test.each([
  ["running", ""],
  ["blocked", "park-after = 0.2"],
])("the question of a %s task is in Needs me, and is answered there in one's own words", async (state, settings) => {
  const { w, p, board } = await flow({ ask: asks }, { settings });
  board.press("x", "y");
  await board.shows("▌? Work");
  await w.until(async () => (await p.states()).Work === state);
  board.press("!");
  await board.shows(/\? question .*Work +Which region\?/, "eu / us");
  board.press("Enter");
  board.type("mars");
  board.press("Down", "Enter");
  await board.shows("Nothing waits for you.");
  board.press("Esc");
  await board.holds({ Done: ["Work"] });
  expect(p.read("out")).toBe("mars\n");
});

test("the graph is the run's own, with its step lit and its trail, and a run resumes from a chosen step", async () => {
  const steps = { first: "echo first >> log", build: "echo build >> log", check: "sh wait.sh; test -e ok" };
  const { p, gate, board } = await flow(steps);
  const held = gate();
  p.write("wait.sh", held.wait);
  board.press("g");
  await board.shows("Workflow flow", "It has not run.", /▌ │ first +command/);
  board.press("q", "x", "y");
  await board.shows("flow › check");
  p.write("clt.toml", chain({ ...steps, added: "echo added >> log" }));
  board.press("g");
  await board.shows(/▌ ┃ check +command/, "first passed", "build passed", "at check", "@land");
  expect(board.text()).not.toMatch(/added|resume from here/);
  held.open();
  await board.shows("check failed", "Enter resume from here");
  p.write("ok", "");
  board.press("Up", "Enter");
  await board.shows("at the step build");
  board.press("y");
  await board.shows("Run 2", "From run 1, at build", "added passed");
  expect(p.lines("log")).toEqual(["first", "build", "build", "added"]);
});

test("a gate step's message shows in review, where it is rejected and approved", async () => {
  const { p, board } = await flow(
    { ask: 'type = "gate"\nmessage = "Ship {{title}}?"', ship: "echo shipped > out" },
    { git: true },
  );
  board.press("x", "y");
  await board.holds({ Review: ["Work"] });
  board.press("Enter");
  await board.shows("Ship Work?", "y approve");
  board.enter("n", "Not on a Friday");
  await board.shows("▌✗ Work");
  board.enter("s", "");
  await board.holds({ Review: ["Work"] });
  board.press("Enter", "y");
  await board.holds({ Done: ["Work"] });
  expect(p.read("out")).toBe("shipped\n");
});

test("i joins a step's terminal", async () => {
  const talk = 'type = "command"\nterminal = true\nrun = "echo Your name; read name; echo $name > out"';
  const { p, board } = await flow({ talk });
  await board.runs();
  await board.shows("i join");
  board.press("i");
  await board.shows(/^Your name/m);
  board.type("Ada\r");
  await board.holds({ Done: ["Work"] });
  expect(p.read("out")).toBe("Ada\n");
});
