import { symlinkSync } from "node:fs";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { command, scene } from "../runs/scene.ts";

async function stage(options = {}) {
  const made = await scene(options);
  const { p } = made;
  const note = (type, text, ...more) => p.json(["memory", "note", "--type", type, "--text", text, ...more]);
  const texts = async (args = "") => (await p.json(`memory list ${args}`)).notes.map(({ text }) => text);
  return { ...made, note, texts };
}

test("a note is appended to the person's file as it stands, once, and without its secrets", async () => {
  const typed = "\uFEFF# Ours\r\n\r\nSome prose";
  const { w, p, note, texts } = await stage({
    files: { "tasks/memory.md": typed },
    env: { MY_TOKEN: "hunter2hunter2" },
  });
  await note("constraint", "Use hunter2hunter2\nfor staging");
  expect(await note("constraint", "Use hunter2hunter2 for staging")).toMatchObject({ known: true });
  await p.clt("memory note --type todo tidy up");
  expect(p.read("tasks/memory.md").replace(/ <!--.*-->/g, "")).toBe(
    `${typed}\r\n\r\n- constraint: Use [redacted] for staging\r\n- todo: tidy up\r\n`,
  );
  expect([await texts("--type todo"), await p.json("list"), w.daemonPid()]).toEqual([["tidy up"], [], null]);
});

test("twenty writers at once all keep their note", async () => {
  const { note, texts } = await stage();
  await Promise.all(Array.from({ length: 20 }, (_, at) => note("decision", `Number ${at}`)));
  expect(await texts()).toHaveLength(20);
});

test("bad input names its cause", async () => {
  const { w, p, note } = await stage();
  const said = async (result) => (await result).error.message;
  expect(await said(note("constrant", "x"))).toContain("Did you mean constraint?");
  expect(await said(note("todo", " "))).toContain("empty");
  expect(await said(note("todo", "x".repeat(1_001)))).toContain("at most 1000");
  expect(await said(note("todo", "x", "--closes", "m0000000"))).toContain("No open note");
  expect(await said(p.json("memory tokens --budget=-1"))).toMatch(/--budget/);
  expect(await said(p.json("memory compile --agent codex --budget 5"))).toContain("No note fits");
  expect(await said(p.json("memory switch codex"))).toContain("needs a terminal");
  expect(await said(p.json("memory capture"))).toContain("No answered session");
  p.write("tasks/memory.md", "- One\n```\nopen");
  expect(await said(note("todo", "x"))).toContain("at line 2");
  p.write("tasks/memory.md", Buffer.from("\uFEFF- One\n", "utf16le"));
  expect(await said(p.json("memory tokens"))).toContain("UTF-16");
  p.write("tasks/memory.md", Buffer.from("Résumé\n\n- One\n- Café\n", "latin1"));
  expect(await said(p.json("memory compact"))).toContain("at line 4 that is not valid UTF-8");
  p.write("../elsewhere", "Mine\n");
  p.write("tasks/memory.md", "- One\n");
  symlinkSync("../elsewhere", p.path("AGENTS.md"));
  expect(await said(p.json("memory compile --agent codex"))).toContain("outside the project");
  expect(await said(w.project().json("memory"))).toContain("no task board");
});

test("resolving closes a note, and compacting archives it where search still finds it", async () => {
  const { p, note, texts } = await stage({ files: { "tasks/memory.md": "Intro\n\n- [x] Old chore\n- Use npm\n" } });
  await note("failure", "The login test is flaky");
  await note("failure", "The upload test is flaky");
  expect((await note("resolved", "flaky test")).error.message).toContain("2 notes");
  expect((await note("resolved", "flaky login")).closed.text).toBe("The login test is flaky");
  await note("decision", "Use pnpm", "--closes", (await p.json("memory search npm"))[0].id);
  const open = ["The upload test is flaky", "Use pnpm"];
  expect(await texts()).toEqual(open);
  const before = p.read("tasks/memory.md");
  expect(await p.json("memory compact --dry-run")).toEqual({ closed: 4, repeated: 0, old: 0, left: 2 });
  expect(p.read("tasks/memory.md")).toBe(before);
  await p.clt("memory compact");
  expect([await texts(), p.lines("tasks/memory.md").length]).toEqual([open, 4]);
  expect(await p.json("memory search --type failure logn login")).toMatchObject([{ state: "closed" }]);
  expect(await p.json("memory search uplod")).toMatchObject([{ text: open[0] }]);
});

test("search covers the runs of command tasks, which write no memory", async () => {
  const { p } = await stage({ todo: [command("echo rotate the certificates", "id=cert01")] });
  await p.clt("run");
  expect(await p.json("memory search certificate")).toMatchObject([{ type: "summary", by: "cert01/1" }]);
  expect([p.exists("tasks/memory.md"), (await p.json("memory list --all")).total]).toEqual([false, 0]);
});

test("learn proposes a rule for a failure that came back, and applies it once", async () => {
  const { p, note, texts } = await stage();
  await note("failure", "Port 3000 was already in use when the e2e tests started");
  await note("failure", "Port 4010 already in use when e2e tests start");
  await note("failure", "The disk filled up");
  const { proposals } = await p.json("memory learn");
  expect([proposals, await texts("--type constraint")]).toMatchObject([[{ times: 2 }], []]);
  await p.clt(`memory learn --apply ${proposals[0].id}`);
  expect(await texts("--type constraint")).toEqual([expect.stringContaining("Port 3000")]);
  expect((await p.json("memory learn")).proposals).toEqual([]);
});

test("compile keeps one block within its budget, and takes it out again", async () => {
  const own = "\uFEFF# Rules\r\n\r\nBe kind.\r\n";
  const notes = Array.from({ length: 100 }, (_, at) => `- Decision number ${at}\n`).join("");
  const { p, note } = await stage({ files: { "AGENTS.md": own, "tasks/memory.md": notes } });
  await p.clt("memory compile --agent codex --budget 200");
  await note("constraint", "No new dependencies");
  const { block } = await p.json("memory compile --agent codex --budget 200");
  const written = p.read("AGENTS.md").slice(own.length).trim().replaceAll("\r\n", "\n");
  expect([countTokens(written), block.tokens.handoff <= 200]).toEqual([block.tokens.handoff, true]);
  expect(written.match(/<!-- clt:memory -->|No new dependencies/g)).toHaveLength(2);
  expect(await p.json("memory compile --agent codex --budget 200")).toMatchObject({ changed: false });
  await p.clt("memory compile --agent codex --remove");
  expect(p.read("AGENTS.md")).toBe(own);
  await p.clt("memory compile --agent claude");
  expect(p.read("CLAUDE.md")).toMatch(/^@AGENTS.md\n\n<!-- clt made.*\n\n<!-- clt:memory -->/);
  await p.clt("memory compile --agent claude --remove");
  expect(p.exists("CLAUDE.md")).toBe(false);
});

test("a note through an MCP server is an agent's", async () => {
  const { p } = await stage();
  await p.clt("memory note --type todo Tidy", { env: { CLT_MCP: "1" } });
  expect((await p.json("memory list")).notes).toMatchObject([{ by: "session" }]);
});

test("a summary file is captured once, as an agent's word", async () => {
  const { p } = await stage({
    files: { "s.md": "## Decisions\r\n- Use SQLite\r\n## Next steps\r\n- Add an index\r\n" },
  });
  expect((await p.json("memory capture --file s.md")).notes).toMatchObject([
    { type: "decision", by: "session" },
    { type: "next", text: "Add an index" },
  ]);
  expect((await p.json("memory capture --file s.md")).notes).toEqual([]);
});

test("--remove deletes only a file that was made for the block, and to which nothing was added", async () => {
  const { p } = await stage({ files: { "tasks/memory.md": "- Use pnpm\n" } });
  const thereAndBack = async (agent, meanwhile = () => {}) => {
    await p.clt(`memory compile --agent ${agent}`);
    meanwhile();
    await p.clt(`memory compile --agent ${agent} --remove`);
  };
  await thereAndBack("codex");
  expect(p.exists("AGENTS.md")).toBe(false);
  p.write("AGENTS.md", "");
  await thereAndBack("codex");
  expect(p.read("AGENTS.md")).toBe("");
  await thereAndBack("claude", () => p.write("CLAUDE.md", `${p.read("CLAUDE.md")}Mine\n`));
  expect(p.read("CLAUDE.md")).toBe("@AGENTS.md\n\nMine\n");
  p.write("CLAUDE.md", "@AGENTS.md");
  await thereAndBack("claude");
  expect(p.read("CLAUDE.md")).toBe("@AGENTS.md");
});
