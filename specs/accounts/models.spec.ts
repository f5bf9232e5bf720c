import { once } from "node:events";
import { statSync } from "node:fs";
import { createServer } from "node:http";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { withSetting } from "../../actors/config/toml-edit.ts";
import { tomlValue } from "../../actors/config/toml.ts";
import { installed } from "../conformance/stand-in.ts";
import { inTurn, scene } from "../runs/scene.ts";
import { agentPaths, needs } from "../support/index.ts";

const modelsOf = async (p, provider) => (await p.json(`models list ${provider}`)).providers[0].models;

async function withLab(options = {}) {
  const made = await scene({ todo: ["Work"], env: { LAB_KEY: "dummy-lab-key" }, ...options });
  made.w.model.offers = [
    { id: "small" },
    { id: "qwen3:8b", pricing: { prompt: "0.000002", completion: "0.00001" } },
    { id: "-bad name" },
  ];
  await made.p.clt(["models", "add", "Lab", "--url", `${made.w.model.url}/v1/`, "--key", "LAB_KEY"]);
  return made;
}

test("an endpoint's models are discovered and start disabled; favourites come first, and marks outlast a refresh", async () => {
  const { w, p } = await withLab();
  expect(await modelsOf(p, "lab")).toMatchObject([
    { target: "lab:small", enabled: false, price: null },
    { target: "lab:qwen3:8b", price: { input: 2, output: 10 } },
  ]);
  await p.clt("models enable small lab:by-hand");
  await p.clt("models set lab:qwen3:8b --favourite");
  w.model.offers = [{ id: "new" }];
  expect(await p.json("models refresh lab")).toMatchObject([{ models: 1, added: 1 }]);
  expect((await modelsOf(p, "lab")).map(({ id, enabled }) => [id, enabled])).toEqual([
    ["qwen3:8b", false],
    ["small", true],
    ["by-hand", true],
    ["new", false],
  ]);
  const { stdout } = await p.clt("models");
  expect(stdout).toMatch(/LAB_KEY is set[^]*1 disabled model/);
  expect(stdout + p.read("../.config/clt/models.json")).not.toContain("dummy-lab-key");
});

test.each(["codex", "copilot"])(
  "%s runs a provider's model, with its key, its reasoning level and its price",
  async (agent) => {
    needs("bwrap");
    const { w, p } = await withLab({ settings: `agent = "${agent}"\nbackoff = 600` });
    await p.clt("models default lab:qwen3:8b");
    await p.clt("models set lab:qwen3:8b --effort high");
    expect((await p.clt("run", { env: { LAB_KEY: undefined } })).stdout).toContain("Lab needs its key in LAB_KEY");
    expect((await p.clt("run")).code).toBe(0);
    expect(w.model.requests[0]).toMatchObject({
      agent,
      headers: { authorization: "Bearer dummy-lab-key" },
      body: { model: "qwen3:8b", reasoning: { effort: "high" } },
    });
    expect((await p.json("cost --by model")).by.model).toMatchObject([
      { key: "lab:qwen3:8b", dollars: expect.closeTo(0.0008, 9) },
    ]);
  },
);

test("a project's default beats the user's, a card needs an enabled model, and removing the provider unsets both defaults", async () => {
  const { p } = await withLab();
  await p.clt("models default lab:small");
  await p.clt("models default lab:other --here");
  expect((await p.json("run --dry-run")).order).toMatchObject([{ model: "other" }]);
  expect((await p.clt("add More --model lab:qwen3:8b")).stderr).toContain("clt models enable lab:qwen3:8b");
  expect((await p.json("models remove lab")).unset).toEqual(["your config.toml", p.root]);
  expect((await p.json("models")).defaults).toEqual({ user: null, project: null, codex: null });
  expect((await p.clt("models remove openai")).stderr).toContain("built in");
});

test("a model that was chosen with one agent does not pass to another", async () => {
  const { p } = await scene({
    todo: ["Own", "Other <!-- clt agent=copilot -->"],
    settings: 'agent = "codex"\nmodel = "gpt-5.5"',
  });
  const chosen = async () => (await p.json("run --dry-run")).order.map(({ agent, model }) => [agent, model]);
  expect(await chosen()).toEqual([
    ["codex", "gpt-5.5"],
    ["copilot", null],
  ]);
  await p.clt("agent set agent claude");
  expect(await chosen()).toEqual([
    ["claude", null],
    ["copilot", null],
  ]);
});

test("fast mode is asked for, and turned off again in a resumed session", async () => {
  const { p, prompts } = await scene({
    todo: ["Work"],
    settings: "fast = true",
    script: inTurn(["QUESTION: Well?"], ["touch x", "COMPLETED: Done."]),
  });
  await p.clt("run");
  await p.clt("agent set fast off");
  await p.clt("resume doing 1 Yes --follow");
  expect(prompts().map(({ body }) => body.service_tier)).toEqual(["priority", undefined]);
});

test("the presets need no URL, OpenAI's models come from Codex, and a local model costs nothing", async () => {
  const { w, p } = await scene();
  expect((await p.json("models")).presets.map(({ id }) => id)).toEqual(["openrouter", "ollama", "lmstudio"]);
  await p.clt("models add openai");
  expect(await modelsOf(p, "openai")).toContainEqual(
    expect.objectContaining({ id: "gpt-5.5", price: expect.objectContaining({ source: "list" }) }),
  );
  w.model.offers = [{ id: "local" }];
  await p.clt(["models", "add", "LM Studio", "--url", `${w.model.url}/v1`]);
  expect(await modelsOf(p, "lmstudio")).toMatchObject([{ price: { input: 0, output: 0 } }]);
});

test("Codex's own default is set in its config.toml, which keeps its comments, gets one backup, and works", async () => {
  const { w, p } = await withLab();
  const before = `# Mine.\r\nmodel = "old" # Chosen with care.\r\n${p.read("../.codex/config.toml").replaceAll("\n", "\r\n")}`;
  p.write("../.codex/config.toml", before);
  await p.clt("models default lab:small --codex");
  await p.clt("models set lab:small --effort low");
  expect(p.read("../.codex/config.toml")).toMatch(
    /^# Mine\.\r\nmodel = "small" # Chosen with care\.\r\nmodel_provider = "clt-lab"\r\n/,
  );
  expect([
    p.read("../.codex/config.toml.clt.bak"),
    statSync(p.path("../.codex/config.toml.clt.bak")).mode & 0o777,
  ]).toEqual([before, 0o600]);
  expect((await p.json("models")).defaults.codex).toBe("lab:small");
  await w.exec(agentPaths.codex, ["exec", "--json", "-"], { stdin: "\n\nBy hand" });
  expect(w.model.requests[0]).toMatchObject({
    headers: { authorization: "Bearer dummy-lab-key" },
    body: { model: "small", reasoning: { effort: "low" } },
  });
  await p.clt("models remove lab");
  expect(p.read("../.codex/config.toml")).not.toMatch(/clt-lab|small|LAB_KEY/);
});

test("a wrong URL or key is refused without being repeated, and an endpoint that lists nothing is kept, with the cause", async () => {
  const { p } = await scene({ env: { LAB_KEY: "dummy-lab-key" } });
  const server = createServer(({ url }, response) =>
    url.startsWith("/locked") ? response.writeHead(401).end() : response.end("<html>"),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  const said = async (args) => Object.values(await p.clt(`models add lab ${args}`)).join();
  expect(await said("")).toContain("needs --url");
  expect(await said(`--url ${url}/v1/chat/completions`)).toContain("ends in /chat/completions");
  expect(await said(`--url ${url}/v1?key=hunter2`)).toMatch(/^(?![^]*hunter2).*no password and no query/);
  expect(await said(`--url ${url} --key sk-hunter2`)).toMatch(/^(?![^]*hunter2).*name of a variable/);
  expect(await said(`--url ${url}/locked --key LAB_KEY`)).toMatch(/Added lab[^]*HTTP 401\. Check the key in LAB_KEY/);
  expect(await said(`--url ${url}`)).toContain("not a list of models");
  expect((await p.clt("models refresh lab")).code).toBe(1);
});

test("any series of edits to a TOML file sets what was asked, and keeps its comments", () => {
  const start = fc.constantFrom(
    "",
    "\ufeff# one\n",
    '# one\na = 1 # two\n\n# three\n[prices]\n"x.y" = 2',
    "# one\r\n[other]\r\na = 1\r\n",
  );
  const edit = fc.tuple(
    fc.constantFrom("a", "b", "x.y"),
    fc.option(fc.oneof(fc.string(), fc.integer()), { nil: undefined }),
    fc.constantFrom([], ["prices"], ["p", "q r"]),
  );
  fc.assert(
    fc.property(start, fc.array(edit), (first, edits) => {
      let text = first;
      for (const [name, value, under] of edits) {
        text = withSetting("file", text, name, value, under);
        expect(under.reduce((table, key) => table?.[key], tomlValue("file", text))?.[name]).toBe(value);
      }
      for (const comment of first.match(/# \w+/g) ?? []) expect(text).toContain(comment);
    }),
    { seed: 1, numRuns: 200 },
  );
});

async function onOllama(options = {}) {
  const made = await scene(options);
  made.w.model.offers = [{ id: "small" }, { id: "big" }];
  await made.p.clt(`models add ollama --url ${made.w.model.url}/v1`);
  await made.p.clt("models default ollama:small --here");
  return made;
}

test("a card or a step leaves the project's provider only for what the person has opened", async () => {
  const options = [
    "model=gpt-5.5",
    "model=default",
    "agent=claude",
    "model=openai:gpt-5.5",
    "workflow=away",
    "agent=copilot",
  ];
  const { p } = await onOllama({
    todo: options.map((option, at) => `Task ${at} <!-- clt ${option} -->`),
    files: {
      "clt.toml": '[workflows.away.steps.work]\ntype = "agent"\nagent = "claude"\non = { completed = "@land" }\n',
    },
  });
  await p.clt("models enable openai:gpt-5.5");
  const outcomes = async () =>
    (await p.json("run --dry-run")).order.map(
      ({ refusal, model }) => /leave ollama for \w+/.exec(refusal)?.[0] ?? refusal ?? model,
    );
  const leaves = (goal) => `leave ollama for ${goal}`;
  expect(await outcomes()).toEqual([...["codex", "codex", "claude", "openai", "claude"].map(leaves), "small"]);
  expect((await p.clt("add More --agent claude")).stderr).toContain("clt agent set profiles claude");
  await p.clt("agent set profiles claude openai");
  expect(await outcomes()).toEqual([leaves("codex"), leaves("codex"), null, "gpt-5.5", "small", "small"]);
});

test("a disabled model or provider is not reached by leaving its prefix out", async () => {
  const { p } = await scene({ todo: ["Work"] });
  await p.clt("models enable openai:gpt-5.5 openai:gpt-small");
  await p.clt("models disable openai:gpt-5.5");
  expect((await p.clt("add More --model gpt-5.5")).stderr).toContain("clt models enable openai:gpt-5.5");
  expect((await p.clt("add More --model gpt-small")).code).toBe(0);
  await p.clt("models disable openai");
  expect((await p.clt("add More --model gpt-small")).stderr).toContain("`clt models enable openai`");
  p.write("../.codex/config.toml", "");
  expect((await p.clt("run --dry-run")).stdout).toContain("The provider openai is disabled.");
});

test("Claude Code with a provider's model is refused on a card, and in the settings waits without spending an attempt", async () => {
  const cause = "Claude Code cannot use a model of Ollama.";
  const { w, p } = await onOllama({
    todo: ["Work"],
    settings: "attempts = 1\nbackoff = 600",
    env: installed("codex", "claude"),
  });
  for (const start of ["add More", "run"])
    expect((await p.clt(`${start} --agent claude --model ollama:small`)).stderr).toContain(cause);
  await p.clt("agent set agent claude");
  expect((await p.clt("run --dry-run")).stdout).toContain(cause);
  expect(await p.clt("doctor")).toMatchObject({ code: 1, stdout: expect.stringContaining(cause) });
  expect([(await p.clt("run")).stdout, w.model.requests]).toEqual([expect.stringContaining(cause), []]);
  await p.clt("agent set agent codex");
  expect((await p.clt("run")).code).toBe(0);
});

test("a provider that is Codex's own default keeps its price, and the person keeps their reasoning level", async () => {
  const { p } = await onOllama({ todo: ["Work"] });
  const level = 'model_reasoning_effort = "high" # Mine.';
  p.write("../.codex/config.toml", `${level}\n${p.read("../.codex/config.toml")}`);
  await p.clt("models default ollama:small --codex");
  await p.clt("agent set model default");
  await p.clt("run");
  expect((await p.json("cost --by model")).by.model).toMatchObject([{ key: "ollama:small", dollars: 0 }]);
  await p.clt("models remove ollama");
  expect(p.read("../.codex/config.toml")).toContain(level);
});

test.each([
  ['[prices]\n"x" = { input = 1, output = 1 }', "[prices]"],
  ['[agents.mine]\ncommand = ["x"]', "[agents.mine]"],
])("a setting that is added below %j is pointed out wherever it would count", async (table, under) => {
  const { p } = await scene({ settings: `backoff = 1\n${table}`, env: installed() });
  await p.clt("cost");
  p.write("../.config/clt/config.toml", `${table}\ndaily-budget = "5usd"\n`);
  for (const args of ["cost", "auth", "models", "run --dry-run"])
    expect((await p.clt(args)).stderr, args).toContain(
      `daily-budget stands under ${under}, where it is no setting. Move that line above`,
    );
});
