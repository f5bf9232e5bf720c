import { expect, test } from "vitest";
import { detectCommands } from "../../actors/config/detect.ts";
import { world } from "../support/index.ts";

const manifest = (fields = {}) => ({ "package.json": JSON.stringify({ scripts: { test: "vitest" }, ...fields }) });

test("init makes the board and a clt.toml that it prints and that then applies", async () => {
  const project = (await world()).project({ files: { ...manifest(), "package-lock.json": "{}" } });
  const { stdout } = await project.clt("init");
  const made = ["todo", "doing", "done", "backlog"].map((name) => `Created file: "${project.root}/tasks/${name}.md"\n`);
  expect(stdout).toContain(`Created directory: "${project.root}/tasks"\n${made.join("")}`);
  expect(stdout).toMatch(/verify = \["npm test"\][^]*setup = \["npm ci"\][^]*Initialization complete\.\n$/);
  expect((await project.json("agent set verify")).settings).toMatchObject([
    { value: ["npm test"], source: "clt.toml" },
  ]);
});

test("init overwrites nothing", async () => {
  const files = { ...manifest(), "clt.toml": "# mine\n", "tasks/todo.md": "- Keep me\n" };
  const project = (await world()).project({ files });
  const { stdout } = await project.clt("init --folders");
  expect(stdout).toContain(`File already exists: "${project.path("clt.toml")}"`);
  expect(stdout).toContain(`Created directory: "${project.path("tasks/doing")}"`);
  expect([project.read("clt.toml"), project.read("tasks/todo.md")]).toEqual(["# mine\n", "- Keep me\n"]);
});

test("with no test command, init says so and sets nothing", async () => {
  const project = (await world()).project();
  expect((await project.clt("init")).stdout).toContain("No test command was found");
  expect((await project.json("agent set verify")).settings).toMatchObject([{ value: [], source: "default" }]);
});

test.each([
  [manifest({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }), [], []],
  [manifest({ devDependencies: { vitest: "4" } }), ["npm test"], ["npm install"]],
  [{ "package.json": `\ufeff${manifest()["package.json"]}` }, ["npm test"], []],
  [{ "package.json": "{" }, [], []],
  [{ ...manifest(), "pnpm-lock.yaml": "" }, ["pnpm test"], ["pnpm install --frozen-lockfile"]],
  [{ ...manifest(), "yarn.lock": "", ".yarnrc.yml": "" }, ["yarn test"], ["yarn install --immutable"]],
  [{ ...manifest(), "bun.lock": "" }, ["bun run test"], ["bun install --frozen-lockfile"]],
  [manifest({ packageManager: "pnpm@9.0.0" }), ["pnpm test"], []],
  [{ "Cargo.toml": "", ...manifest() }, ["npm test", "cargo test"], ["cargo fetch"]],
  [{ "go.mod": "" }, ["go test ./..."], ["go mod download"]],
  [{ "go.mod": "", Makefile: "build:\n\ttrue\ntest: build\n\ttrue\n" }, ["make test"], ["go mod download"]],
  [{ Makefile: "test := 1\n" }, [], []],
  [{ "pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": "" }, ["uv run python -m pytest"], ["uv sync"]],
  [{ "setup.py": "", "tests/test_a.py": "" }, ["python3 -m unittest discover -s tests"], []],
  [{ "pom.xml": "", mvnw: "" }, ["./mvnw --batch-mode test"], []],
  [{ "build.gradle.kts": "" }, ["gradle test"], []],
  [{ Gemfile: "", ".rspec": "" }, ["bundle exec rspec"], ["bundle install"]],
])("a project of %j is checked with %j and set up with %j", async (files, verify, setup) => {
  expect(detectCommands((await world()).project({ files }).root)).toEqual({ verify, setup });
});
