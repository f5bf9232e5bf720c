// A machine of its own for one spec, demo or benchmark: a scratch home, a clean environment and a scripted model.
import { execFileSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { startModel } from "./model/server.mjs";
import { launch, pidsWith, signal, until } from "./processes.mjs";

export const checkout = resolve(import.meta.dirname, "../..");
export const dist = resolve(process.env.CLT_DIST ?? join(checkout, "dist"));
export const cltPath = join(dist, "clt.js");
const agentPackages = join(checkout, "specs/agents/node_modules");
export const agentPaths = {
  codex: join(agentPackages, "@openai/codex/bin/codex.js"),
  // The package's install script would only link to this file.
  claude: join(agentPackages, `@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`),
  copilot: join(agentPackages, "@github/copilot/npm-loader.js"),
};
export const codexPath = agentPaths.codex;

const copilotCache = join(agentPackages, ".cache/copilot");
const userCache = process.platform === "darwin" ? "Library/Caches" : ".cache";

/** Not the system temp folder: Codex's sandbox may write there, which would hide a write to the home folder. */
const scratch = "/var/tmp";

const codexConfig = (url) => `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
skills.bundled.enabled = false
features.unbounded_connection_retries = false
# With it, Codex waits two seconds at each exit for an MCP server that has already ended.
features.mcp_connection_sharing = false

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`;

/** Points the other two agents at the scripted model. All three paths are set, so that none is ever taken from PATH. */
const agentEnv = (url) => ({
  CLT_AGENT_CODEX_PATH: agentPaths.codex,
  CLT_AGENT_CLAUDE_PATH: agentPaths.claude,
  CLT_AGENT_COPILOT_PATH: agentPaths.copilot,
  ANTHROPIC_BASE_URL: url,
  CLAUDE_CODE_OAUTH_TOKEN: "dummy-subscription",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  CLAUDE_CODE_MAX_RETRIES: "0",
  COPILOT_PROVIDER_BASE_URL: url,
  COPILOT_PROVIDER_TYPE: "anthropic",
  COPILOT_MODEL: "claude-sonnet-4.5",
  COPILOT_OFFLINE: "true",
  // Copilot would compile itself anew in each world.
  NODE_COMPILE_CACHE: join(copilotCache, "compiled"),
});

const gitConfig = `[user]\nname = Sam Spec\nemail = sam@example.com\n[init]\ndefaultBranch = main\n`;

/** `files` maps paths under `folder` to contents. A script that starts with `#!` is made executable. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = resolve(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode: String(content).startsWith("#!") ? 0o755 : 0o644 });
  }
}

class World {
  #projects = 0;

  constructor(model, env) {
    this.model = model;
    this.folder = realpathSync(mkdtempSync(join(scratch, "clt-")));
    this.home = join(this.folder, "my home");
    this.bin = join(this.folder, "bin");
    /** Where `clt` runs unless told otherwise: the newest project. */
    this.cwd = this.home;
    const usualState = process.platform === "darwin" ? "Library/Application Support" : ".local/state";
    this.state = join(env.CLT_AGENT_STATE_DIR ?? join(this.home, usualState, "clt"), "supervisor");
    this.env = {
      HOME: this.home,
      TMPDIR: join(this.folder, "tmp"),
      PATH: [this.bin, dirname(process.execPath), "/usr/local/bin", "/usr/bin", "/bin", "/opt/homebrew/bin"].join(":"),
      LANG: "C.UTF-8",
      GIT_CONFIG_NOSYSTEM: "1",
      CODEX_HOME: join(this.home, ".codex"),
      ...agentEnv(model.url),
      npm_config_update_notifier: "false",
      SPEC_WORLD: this.folder,
      ...env,
    };
    mkdirSync(join(this.folder, "tmp"));
    writeFiles(this.home, { ".codex/config.toml": codexConfig(model.url), ".gitconfig": gitConfig });
    // Copilot unpacks 235 MB on its first start, which one world does for all.
    mkdirSync(copilotCache, { recursive: true });
    mkdirSync(join(this.home, userCache), { recursive: true });
    symlinkSync(copilotCache, join(this.home, userCache, "copilot"));
    // No spec keeps the machine awake.
    writeFiles(this.bin, { "systemd-inhibit": "#!/bin/sh\nexec cat\n", caffeinate: "#!/bin/sh\nexec cat\n" });
    writeFiles(this.bin, { clt: `#!/bin/sh\nexec "${process.execPath}" "${cltPath}" "$@"\n` });
  }

  /** Starts any program in this world; see `launch` for what comes back. An `undefined` in `env` unsets a variable. */
  spawn = (program, args, { cwd = this.cwd, env, stdin } = {}) =>
    launch(program, args, { cwd, env: { ...this.env, ...env }, stdin });

  exec = (program, args, options) => this.spawn(program, args, options).exited;

  /** Starts clt in the background. `args` is an array, or a string of words. */
  start = (args, options) => this.spawn(process.execPath, [cltPath, ...wordsOf(args)], options);

  /** Runs clt to its end: `{ code, signal, stdout, stderr }`. */
  clt = (args, options) => this.start(args, options).exited.finally(() => this.#routeProfiles());

  /**
   * A profile takes no endpoint from the environment, so each new one is pointed at the scripted model in its own
   * folder. Copilot has no such file, and COPILOT_OFFLINE keeps it from reaching GitHub.
   */
  #routeProfiles() {
    const profiles = join(this.state, "profiles");
    const files = {
      "config.toml": codexConfig(this.model.url),
      "settings.json": JSON.stringify({ env: { ANTHROPIC_BASE_URL: this.model.url } }),
    };
    for (const name of existsSync(profiles) ? readdirSync(profiles) : [])
      for (const [file, text] of Object.entries(files))
        if (!existsSync(join(profiles, name, "home", file))) writeFiles(join(profiles, name, "home"), { [file]: text });
  }

  /** Runs clt with `--json` and returns what it printed, which is `{ error }` for a failure. */
  json = async (args, options) => {
    const { code, stdout, stderr } = await this.clt(["--json", ...wordsOf(args)], options);
    try {
      return JSON.parse(stdout);
    } catch (cause) {
      throw new Error(`clt ${args} exited ${code} without printing JSON:\n${stdout}${stderr}`, { cause });
    }
  };

  /** Makes a project folder holding `files`. With `git`, it is a repository in which they are committed. */
  project = ({ git = false, files = {}, name = `project-${++this.#projects}` } = {}) => {
    const root = join(this.home, name);
    const here = (run) => (args, options) => run(args, { cwd: root, ...options });
    const project = {
      root,
      path: (...parts) => join(root, ...parts),
      exists: (path) => existsSync(join(root, path)),
      read: (path) => readFileSync(join(root, path), "utf8"),
      write: (path, content) => writeFiles(root, typeof path === "string" ? { [path]: content } : path),
      git: (...args) =>
        execFileSync("git", args, { cwd: root, env: this.env, encoding: "utf8", stdio: "pipe" }).trimEnd(),
      clt: here(this.clt),
      json: here(this.json),
      start: here(this.start),
    };
    mkdirSync(root, { recursive: true });
    project.write(files);
    if (git) {
      project.git("init");
      project.git("add", ".");
      project.git("commit", "--allow-empty", "--message", "Start");
    }
    this.cwd = root;
    return project;
  };

  until = until;

  /** Every live process of this world. The daemon keeps little of its caller's environment, but it keeps HOME. */
  pids = () => pidsWith([`SPEC_WORLD=${this.folder}`, `HOME=${this.home}`]);

  /** Null unless a daemon of this world is alive. */
  daemonPid = () => {
    const path = join(this.state, "daemon.pid");
    const pid = existsSync(path) ? parseInt(readFileSync(path, "utf8")) : null;
    return this.pids().includes(pid) ? pid : null;
  };

  close = async () => {
    // Repeated, because one of them may have started another just before it died.
    await until(() => this.pids().filter((pid) => signal(pid, "SIGKILL")).length === 0);
    await this.model.close();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
    if (this.model.errors.length > 0) throw this.model.errors[0];
  };
}

const wordsOf = (args) => (typeof args === "string" ? args.split(" ").filter(Boolean) : args);

/** `script` drives the model (see model/server.mjs), and `env` adds to the environment. Call `close()` at the end. */
export const createWorld = async ({ script, env = {} } = {}) => new World(await startModel(script), env);
