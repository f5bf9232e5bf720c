import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { checkout, runThenSay, thorough, world, writeFiles } from "../support/index.ts";

const installMs = 300_000;

const scratch = mkdtempSync(join(tmpdir(), "clt-package-"));
const repository = join(scratch, "repository");
const sources = { "npm pack": join(scratch, "clt.tgz"), "a git URL": `git+file://${repository}` };

// npm needs this machine's own registry settings, but nothing of the npm that is running these specs.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_|CLT_|GIT_|NODE_ENV)/.test(name)),
);
const compilers = ["cc", "gcc", "g++", "c++", "clang", "make"];
writeFiles(scratch, Object.fromEntries(compilers.map((name) => [`no-compiler/${name}`, "#!/bin/sh\nexit 1\n"])));
env.PATH = `${join(scratch, "no-compiler")}:${env.PATH}`;

const run = async (cwd: string, program: string, ...args: string[]) =>
  (await promisify(execFile)(program, args, { cwd, env })).stdout;

/** A repository of the files as they are now, committed or not, so that the checkout's own dist/ is left alone. */
beforeAll(async () => {
  const files = await run(checkout, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of files.split("\0").filter((name) => name && existsSync(join(checkout, name)))) {
    cpSync(join(checkout, file), join(repository, file));
  }
  const identity = ["-c", "user.name=Sam Spec", "-c", "user.email=sam@example.com", "-c", "commit.gpgsign=false"];
  await run(repository, "git", "init");
  await run(repository, "git", "add", ".");
  await run(repository, "git", ...identity, "commit", "--no-verify", "--message", "Snapshot");

  symlinkSync(join(checkout, "node_modules"), join(repository, "node_modules"));
  const packed = (await run(repository, "npm", "pack", "--silent")).trim();
  cpSync(join(repository, packed), sources["npm pack"]);
}, installMs);

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test.each([
  ["npm pack", "locally"],
  ["npm pack", "globally"],
  // Each of these installs every development package.
  ...(thorough ? ["locally", "globally"].map((how) => ["a git URL", how]) : []),
])(
  "installed from %s %s, with no compiler, it works through a board",
  async (source, how) => {
    const prefix = mkdtempSync(join(scratch, "prefix-"));
    mkdirSync(join(prefix, "lib"));
    const scope = how === "globally" ? ["--global", ...(source === "a git URL" ? ["--install-links"] : [])] : [];
    await run(
      prefix,
      "npm",
      "install",
      ...scope,
      "--prefix",
      prefix,
      "--prefer-offline",
      "--no-audit",
      sources[source],
    );
    expect(readdirSync(prefix, { recursive: true }).filter((path) => /@openai|@anthropic-ai|specs/.test(path))).toEqual(
      [],
    );

    const w = await world({ script: runThenSay(["echo 'module.exports = 0' > code.js"], "COMPLETED: Fixed it.") });
    const manifest = JSON.stringify({ scripts: { test: "node check.js" } });
    const project = w.project({
      git: true,
      files: {
        "package.json": manifest,
        "check.js": 'process.exit(require("./code.js"))\n',
        "code.js": "module.exports = 1\n",
      },
    });
    rmSync(join(w.bin, "clt"));
    const PATH = `${join(prefix, how === "globally" ? "bin" : "node_modules/.bin")}:${w.env.PATH}`;
    const session = await w.exec("sh", ["-c", 'clt init && clt add "Fix the failing test" && clt run'], {
      env: { PATH },
    });

    expect(session, session.stdout).toMatchObject({ code: 0, stderr: "" });
    expect(project.read("tasks/done.md")).toContain("Fix the failing test");

    // L7: only Linux has to compile node-pty. Without it, what needs a terminal says so.
    if (process.platform !== "linux") return;
    const needy = "clt add true --type command --terminal; clt run; clt logs; clt doctor";
    expect((await w.exec("sh", ["-c", needy], { env: { PATH } })).stdout).toMatch(
      /A terminal needs node-pty[^]*node-pty does not work/,
    );
  },
  installMs,
);

test(
  "a global install from a git URL without --install-links, which npm would botch, names that flag",
  async () => {
    const prefix = mkdtempSync(join(scratch, "prefix-"));
    mkdirSync(join(prefix, "lib"));
    const install = run(
      prefix,
      "npm",
      "install",
      "--global",
      "--prefix",
      prefix,
      "--prefer-offline",
      sources["a git URL"],
    );
    // A later npm may get it right by itself.
    const outcome = await install.then(
      () => run(prefix, join(prefix, "bin/clt"), "--version"),
      ({ stderr }) => stderr,
    );
    expect(outcome).toMatch(/npm install -g --install-links|^clt \d/);
  },
  installMs,
);

test("the package carries its licence and those of the packages bundled into it", async () => {
  const tar = (...args: string[]) => run(scratch, "tar", "-zf", sources["npm pack"], ...args);
  expect((await tar("-t")).split("\n")).toContain("package/LICENSE");
  const notices = await tar("-xO", "package/dist/NOTICES.txt");
  expect(notices).toMatch(/^cac [\d.]+ \(MIT\)/m);
  expect(notices).toMatch(/^fs-native-extensions [\d.]+ \(Apache-2.0\)/m);
});

test.each(["package-lock.json", "specs/agents/package-lock.json"])("%s names no registry", (lockfile) => {
  expect(readFileSync(join(checkout, lockfile), "utf8")).not.toContain('"resolved"');
});
