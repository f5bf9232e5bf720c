import { expect, test } from "vitest";
import { scene } from "../runs/scene.ts";
import { needs, sample, writeFiles } from "../support/index.ts";
import { cltOnTerminal } from "../support/terminal.mjs";

const manners = {
  codex: { ready: /gpt-6.* ·[^]*for shortcuts/i, leave: "/quit" },
  claude: { ready: /accept edits/i, leave: "/exit" },
  copilot: { ready: /commands/, leave: "/exit" },
};

test.each(sample(["codex", "claude", "copilot"]))(
  "switch hands the memory to %s, and captures its session",
  async (agent) => {
    if (agent !== "codex") needs("bwrap", "socat");
    const notes =
      "- constraint: Never rename the ledger\n- See @private.txt and a@private.txt and *@private.txt* and \\@private.txt\n";
    const files = { "tasks/memory.md": notes, "AGENTS.md": "Our own rule.\n", "private.txt": "NOT-FOR-THE-MODEL" };
    const { w, p } = await scene({ files });
    const asked = "Pick a database";
    w.model.script = ({ prompt, results }) => {
      if (prompt.trim() !== asked) return { say: "An aside." };
      return results.length === 0
        ? { run: "clt memory note --type todo --text 'Add an index'; clt memory learn --apply" }
        : { say: "I chose one.\n\n- Decision: Use SQLite\n- It is small" };
    };
    writeFiles(w.home, {
      ".codex/config.toml": `${p.read("../.codex/config.toml")}[projects.${JSON.stringify(p.root)}]\ntrust_level = "trusted"\n`,
      ".claude.json": JSON.stringify({
        hasCompletedOnboarding: true,
        projects: { [p.root]: { hasTrustDialogAccepted: true } },
      }),
      ".copilot/config.json": JSON.stringify({ trustedFolders: [p.root] }),
    });
    const screen = cltOnTerminal(w, ["memory", "switch", agent], { columns: 100, rows: 30, cwd: p.root });
    const say = async (text) => {
      screen.paste(text);
      await screen.shows(text);
      screen.press("Enter");
    };
    await screen.shows(manners[agent].ready);
    await say(asked);
    await screen.shows("It is small");
    await say(manners[agent].leave);
    expect((await screen.exited).code).toBe(0);

    const last = w.model.requests.findLast(({ results }) => results.length > 0);
    const sent = JSON.stringify(last.body);
    const has = ["Never rename the ledger", "Our own rule.", "NOT-FOR-THE-MODEL"].map((text) => sent.includes(text));
    expect([has, last.results[0]]).toEqual([[true, true, false], expect.stringContaining("Only a person")]);
    expect((await p.json("memory list --all")).notes.slice(2)).toMatchObject([
      { type: "todo", text: "Add an index", by: "session", agent },
      { type: "decision", text: "Use SQLite", by: "session", agent },
      { type: "summary", text: expect.stringMatching(/began with "Pick a database" and ended: I chose one/) },
    ]);
    expect(await p.json("memory capture")).toMatchObject({ session: expect.stringMatching(`^${agent}:`), notes: [] });
    const other = w.project({ files: { "tasks/todo.md": "" } });
    expect((await other.json("memory capture")).error.code).toBe("not-found");
  },
);

test("a switch to an agent that cannot be opened leaves the checkout as it was", async () => {
  const { w, p } = await scene({
    files: { "tasks/memory.md": "- Use pnpm\n" },
    env: { CLT_AGENT_CODEX_PATH: "absent" },
  });
  const screen = cltOnTerminal(w, ["memory", "switch", "codex"], { columns: 100, rows: 30, cwd: p.root });
  await screen.shows("was not found");
  expect([(await screen.exited).code, p.git("status", "--porcelain")]).toEqual([1, ""]);
});
