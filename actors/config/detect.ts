/** Guesses a project's test and set-up commands from the files at its root. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "../../runtime/files.ts";

export interface Commands {
  verify: string[];
  setup: string[];
}

interface Files {
  has(...names: string[]): boolean;
  some(pattern: RegExp): boolean;
  /** Empty for a file that is missing or unreadable: a guess is no reason to fail. */
  text(name: string): string;
}

type Guess = { verify?: string | false; setup?: string | false } | false;

interface Manifest {
  scripts?: { test?: unknown };
  packageManager?: unknown;
  dependencies?: object;
  devDependencies?: object;
  workspaces?: unknown;
}

function manifestOf(text: string): Manifest | null {
  try {
    return JSON.parse(text) as Manifest | null;
  } catch {
    return null;
  }
}

const lockfiles = {
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
};

function node(files: Files): Guess {
  const manifest = manifestOf(files.text("package.json"));
  if (!manifest) return false;
  const { scripts, packageManager, dependencies, devDependencies, workspaces } = manifest;
  const managers = Object.keys(lockfiles) as (keyof typeof lockfiles)[];
  const declared = managers.find((name) => typeof packageManager === "string" && packageManager.startsWith(`${name}@`));
  const manager = declared ?? managers.find((name) => files.has(...lockfiles[name])) ?? "npm";
  const frozen = {
    npm: "npm ci",
    pnpm: "pnpm install --frozen-lockfile",
    yarn: `yarn install ${files.has(".yarnrc.yml") ? "--immutable" : "--frozen-lockfile"}`,
    bun: "bun install --frozen-lockfile",
  };
  // `npm init` writes a test script that always fails.
  const tested =
    typeof scripts?.test === "string" && scripts.test.trim() !== "" && !scripts.test.includes("no test specified");
  const installs = Object.keys({ ...dependencies, ...devDependencies }).length > 0 || !!workspaces;
  return {
    // `bun test` is Bun's own runner, not the script.
    verify: tested && (manager === "bun" ? "bun run test" : `${manager} test`),
    setup: files.has(...lockfiles[manager]) ? frozen[manager] : installs && `${manager} install`,
  };
}

function python(files: Files): Guess {
  const configs = [
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "tox.ini",
    "Pipfile",
    "requirements.txt",
    "requirements-dev.txt",
  ];
  const pytest = files.has("pytest.ini", "conftest.py") || configs.some((name) => /\bpytest\b/.test(files.text(name)));
  const flatTests = files.some(/^test_.*\.py$/);
  if (!pytest && !flatTests && !files.has(...configs, "manage.py")) return false;
  const managers = [
    { lock: "uv.lock", run: "uv run", setup: "uv sync" },
    { lock: "poetry.lock", run: "poetry run", setup: "poetry install" },
    { lock: "pdm.lock", run: "pdm run", setup: "pdm install" },
    { lock: "Pipfile", run: "pipenv run", setup: "pipenv install --dev" },
  ];
  const manager = managers.find(({ lock }) => files.has(lock));
  const interpreter = manager ? `${manager.run} python` : files.has(".venv") ? ".venv/bin/python" : "python3";
  const unittest = flatTests ? "-m unittest" : files.has("tests") && "-m unittest discover -s tests";
  const runner = pytest ? "-m pytest" : files.has("manage.py") ? "manage.py test" : unittest;
  return { verify: runner && `${interpreter} ${runner}`, setup: manager?.setup };
}

function ruby(files: Files): Guess {
  const runner = files.has(".rspec", "spec") ? "rspec" : files.has("Rakefile") && files.has("test") && "rake test";
  return files.has("Gemfile") && { verify: runner && `bundle exec ${runner}`, setup: "bundle install" };
}

const ecosystems: ((files: Files) => Guess)[] = [
  node,
  python,
  ruby,
  (files) => files.has("deno.json", "deno.jsonc") && !files.has("package.json") && { verify: "deno test" },
  (files) => files.has("Cargo.toml") && { verify: "cargo test", setup: "cargo fetch" },
  (files) => files.has("go.mod") && { verify: "go test ./...", setup: "go mod download" },
  (files) => files.has("pom.xml") && { verify: `${files.has("mvnw") ? "./mvnw" : "mvn"} --batch-mode test` },
  (files) =>
    files.some(/^(build|settings)\.gradle(\.kts)?$/) && {
      verify: `${files.has("gradlew") ? "./gradlew" : "gradle"} test`,
    },
  (files) => files.has("build.sbt") && { verify: "sbt test" },
  (files) => files.has("mix.exs") && { verify: "mix test", setup: "mix deps.get" },
  (files) => files.some(/\.(slnx?|csproj|fsproj)$/) && { verify: "dotnet test", setup: "dotnet restore" },
  (files) => files.has("Package.swift") && { verify: "swift test" },
  (files) => files.has("build.zig") && { verify: "zig build test" },
  (files) =>
    files.has("composer.json") && {
      verify: files.some(/^phpunit\.(dist\.)?xml/) && "vendor/bin/phpunit",
      setup: "composer install",
    },
];

/** A project that has its own `test` target has said how it is tested, whatever its languages. */
function ownTarget(files: Files): string | undefined {
  const makefile = ["GNUmakefile", "makefile", "Makefile"].map((name) => files.text(name)).join("\n");
  const defines = (text: string, target: string): boolean => new RegExp(`^${target}[ \\t]*:(?!:?=)`, "m").test(text);
  const target = ["test", "check"].find((name) => defines(makefile, name));
  if (target) return `make ${target}`;
  return defines(`${files.text("justfile")}\n${files.text("Justfile")}`, "test") ? "just test" : undefined;
}

export function detectCommands(root: string): Commands {
  const names = listFolder(root);
  const files: Files = {
    has: (...wanted) => wanted.some((name) => names.includes(name)),
    some: (pattern) => names.some((name) => pattern.test(name)),
    text(name) {
      try {
        return new TextDecoder().decode(readFileSync(join(root, name)));
      } catch {
        return "";
      }
    },
  };
  const guesses = ecosystems.flatMap((guess) => guess(files) || []);
  const own = ownTarget(files);
  return {
    verify: own ? [own] : guesses.flatMap(({ verify }) => verify || []),
    setup: guesses.flatMap(({ setup }) => setup || []),
  };
}
