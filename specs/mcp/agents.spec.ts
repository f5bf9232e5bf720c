import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scene } from "../runs/scene.ts";
import { agentPaths, needs, sample } from "../support/index.ts";

/** How each agent's model names a tool of ours. Codex's calls them from JavaScript. */
const calling = {
  codex: (name, input) => ({
    type: "custom_tool_call",
    name: "exec",
    input: `text(await tools.mcp__clt__${name}(${JSON.stringify(input)}))`,
  }),
  claude: (name, input) => ({ name: `mcp__clt__${name}`, input }),
  copilot: (name, input) => ({ name: `clt-${name}`, input }),
};

/** A script that makes these calls in order, and then says `message`. A function is awaited for its call. */
const calls =
  (steps, message) =>
  async ({ agent, results }) => {
    const step = steps[results.length];
    return step ? { tool: calling[agent](...(typeof step === "function" ? await step() : step)) } : { say: message };
  };

const ownSession = {
  codex: ["exec", "--skip-git-repo-check", "-c", "mcp_optional_startup_grace_ms=10000", "Look"],
  claude: ["--print", "Look", "--allowedTools=mcp__clt"],
  copilot: ["--prompt", "Look", "--allow-all"],
};

describe.each(sample(["codex", "claude", "copilot"]))("%s", (agent) => {
  const settings = `agent = "${agent}"`;

  test("calls the tools in a run, with nothing installed, and is refused what a run may not do", async () => {
    needs("bwrap", "socat");
    const { w, p } = await scene({ settings, todo: ["Greet <!-- clt id=greet1 -->"] });
    const config = readFileSync(join(w.home, ".codex/config.toml"), "utf8");
    const asleep = () =>
      w.until(async () =>
        (await w.exec("pgrep", ["-f", `clt.js mcp --woken`])).stdout
          .split("\n")
          .every((pid) => !w.pids().includes(Number(pid))),
      );
    w.model.script = calls(
      [
        ["list", {}],
        () => asleep().then(() => ["add", { text: "Tidy up $HOME" }]),
        ["ask", { question: "Which region?" }],
        ["approve", { tasks: ["greet1"] }],
        ["add", { text: "touch planted", type: "command" }],
      ],
      "COMPLETED: Done.",
    );
    const run = p.start("run --once");
    await w.until(async () => (await p.json("threads")).length > 0);
    await p.clt("threads reply greet1 Frankfurt");
    await run.exited;

    const [listed, , reply, approved, queued] = w.model.requests.at(-1).results;
    expect(listed).toMatch(/greet1.*running/);
    expect(reply).toContain("Frankfurt");
    expect(approved).toMatch(/not a function|No such tool|does not exist/i);
    expect(queued).toMatch(/may not give 'type'|unexpected parameter|additional propert/i);
    const prompt = (await p.json("artifact greet1")).artifacts.find((name) => name.endsWith("/prompt"));
    expect((await p.json(["artifact", "greet1", prompt])).text).toMatch(/^# Task\n\nGreet/);
    // It changed nothing, so it waits for a person.
    expect(await p.states()).toEqual({ Greet: "review", "Tidy up $HOME": "ready" });
    expect(readFileSync(join(w.home, ".codex/config.toml"), "utf8").startsWith(config)).toBe(true);
    expect((await p.json("skills list")).filter(({ state }) => state !== "missing")).toEqual([]);
  });

  test("has the skills and the tools in a person's session once they are installed; an evaluator can only read", async () => {
    needs("bwrap", "socat");
    const { w, p } = await scene({ settings, todo: ["Greet <!-- clt id=greet1 workflow=reviewed -->"] });
    expect((await p.clt(["skills", "install", "--agent", agent])).code).toBe(0);
    w.model.script = calls(
      [
        ["threads_list", {}],
        ["show", { task: "todo 1" }],
      ],
      "Seen.",
    );
    await w.exec(agentPaths[agent], ownSession[agent], { stdin: "" });
    const { results, body } = w.model.requests.at(-1);
    expect(results).toEqual([expect.stringContaining("[]"), expect.stringContaining("greet1")]);
    expect(JSON.stringify(body)).toContain("clt-task-management");

    const judges = calls(
      [
        ["show", { task: "greet1" }],
        ["note", { text: "Planted" }],
        ["threads_list", {}],
      ],
      "PASS",
    );
    w.model.script = (request) =>
      request.prompt.includes("You are the evaluator")
        ? judges(request)
        : request.results.length === 0
          ? { run: "echo hi > greeting" }
          : { say: "COMPLETED: Greeted." };
    await p.clt("run");
    const missing = expect.stringMatching(/not a function|No such tool|does not exist/i);
    expect(w.model.requests.at(-1).results).toEqual([expect.stringContaining("greet1"), missing, missing]);
    expect(await p.states()).toEqual({ Greet: "done" });
  });
});

test("a remote server that the person has named clt does not keep Codex from running", async () => {
  const { w, p } = await scene({ todo: ["Greet"] });
  const remote = `\n[mcp_servers.clt]\nurl = "${w.model.url}/mcp"\nenabled = false\n`;
  appendFileSync(join(w.home, ".codex/config.toml"), remote);
  await p.clt("run");
  expect(await p.states()).toEqual({ Greet: "done" });
});

test("a server that the person registered with Codex under another name gives a run no tools, and a slow one is waited for", async () => {
  const { w, p } = await scene({ todo: ["Greet"] });
  const config = join(w.home, ".codex/config.toml");
  const slow = `\n[mcp_servers.slow]\ncommand = "sh"\nargs = ["-c", "sleep 2; exec clt mcp --read-only"]\nenv_vars = ["CLT_RUN", "CLT_INBOX"]\n`;
  appendFileSync(config, `\n[mcp_servers.board]\ncommand = "${w.bin}/clt"\nargs = ["mcp"]\n${slow}`);
  const input =
    "text([tools.mcp__board__approve, tools.mcp__clt__list, tools.mcp__slow__list].map((one) => typeof one).join())";
  const tool = { type: "custom_tool_call", name: "exec", input };
  w.model.script = ({ results }) => (results.length === 0 ? { tool } : { say: "COMPLETED: Looked." });
  await p.clt("run");
  expect(w.model.requests.at(-1).results[0]).toMatch(/^undefined,function,function$/m);
  p.write(config, readFileSync(config, "utf8").replace(slow, ""));
  await w.exec(agentPaths.codex, ownSession.codex, { stdin: "" });
  expect(w.model.requests.at(-1).results[0]).toMatch(/^function,undefined,undefined$/m);
});
