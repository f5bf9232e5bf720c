// A double of the docker client and its engine: `cli.mjs STORE docker|podman COMMAND...`. It records limits on CPU and
// memory without enforcing them, and any network but `none` is this machine's.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, existsSync, mkdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isatty } from "node:tty";
import { parseArgs } from "node:util";
import { until } from "../../../support/processes.mjs";
import { entry, sandbox } from "./confine.mjs";
import { build, prune, pull } from "./images.mjs";
import { podmanOnly, reference } from "./reference.mjs";
import { Store } from "./store.mjs";

const [folder, program, ...words] = process.argv.slice(2);
const store = new Store(folder);
const filesOf = (name) => store.path("containers", name, "files");

function refuse(message) {
  throw new Error(`Error response from daemon: ${message}`);
}

const container = (name) => store.read("containers", name, "config.json") ?? refuse(`No such container: ${name}`);

function print(format, known, value) {
  if (format !== known) throw new Error(`The double knows only the format ${known}.`);
  console.log(value);
}

const commands = {
  version: () => console.log("Client:\n Version: 28.2.2\n\nServer:\n Engine:\n  Version: 28.2.2"),
  pull: (...given) => pull(store, ...given),
  build: (...given) => build(store, ...given),
  "image prune": (flags) => prune(store, flags),
  "image inspect": ({ format }, [name]) =>
    print(format, "{{.Id}}", store.image(name)?.id ?? refuse(`No such image: ${name}`)),
  "container inspect": ({ format }, [name]) => print(format, "{{.State.Status}}", store.stateOf(container(name).name)),

  create(flags, [imageName, ...args]) {
    const { name, entrypoint, env = [] } = flags;
    if (!store.image(imageName)) pull(store, {}, [imageName]);
    const image = store.image(imageName);
    if (store.read("containers", name, "config.json"))
      refuse(`Conflict. The container name "/${name}" is already in use`);
    mkdirSync(filesOf(name), { recursive: true });
    cpSync(store.path("images", image.id, "files"), filesOf(name), { recursive: true });
    cpSync(store.path("home"), join(filesOf(name), "root"), { recursive: true });
    const given = env.map((pair) => (pair.includes("=") ? pair.split(/=(.*)/s, 2) : [pair, process.env[pair]]));
    const argv = [...(entrypoint ? [entrypoint] : image.entrypoint), ...args];
    const config = { name, flags, argv, image: image.id, env: { ...image.env, ...Object.fromEntries(given) } };
    store.write(config, "containers", name, "config.json");
  },

  async start(_flags, [name]) {
    const { flags, argv, env } = container(name);
    if (store.initOf(name)) return;
    const args = [...sandbox(store, filesOf(name), { network: flags.network, init: !!flags.init }), ...argv];
    const stdio = ["ignore", "ignore", "ignore", "pipe"];
    const bwrap = spawn("bwrap", ["--info-fd", "3", ...args], { env, cwd: "/", stdio, detached: true });
    let info = "";
    await once(
      bwrap.stdio[3].on("data", (text) => (info += text)),
      "close",
    );
    if (!info) refuse("bwrap could not make the namespaces");
    const pid = JSON.parse(info)["child-pid"];
    store.noteInit(name, pid);
    const isSetUp = () =>
      flags.init
        ? readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8")
        : !/bwrap$/.test(readlinkSync(`/proc/${pid}/exe`));
    await until(() => !store.initOf(name) || isSetUp());
    bwrap.unref();
  },

  exec({ interactive, tty }, [name, ...argv]) {
    const { flags, env } = container(name);
    const pid = store.initOf(name) ?? refuse(`container ${name} is not running`);
    if (!!tty !== isatty(0)) throw new Error("The double makes no pty: it passes a terminal on, and only with --tty.");
    const stdio = [interactive ? 0 : "ignore", 1, 2];
    const { status } = spawnSync("nsenter", [...entry(pid, flags), ...argv], { env, stdio, detached: !tty });
    process.exitCode = status ?? 137;
  },

  stop: (_flags, [name]) => store.stop(container(name).name),

  async rm({ force }, [name]) {
    if (!force && store.initOf(container(name).name))
      refuse(`cannot remove container "/${name}": container is running`);
    await store.stop(name);
    rmSync(store.path("containers", name), { recursive: true, force: true });
  },
};

/** Flags end at the first other word, as they do for `create` and `exec`. */
function parse(command, args) {
  const options = { ...reference[command], ...(program === "podman" && podmanOnly[command]) };
  const { tokens } = parseArgs({ args, options, strict: false, tokens: true });
  const end = tokens.find(({ kind }) => kind === "positional")?.index ?? args.length;
  return [parseArgs({ args: args.slice(0, end), options }).values, args.slice(end)];
}

try {
  appendFileSync(store.path("calls"), `${JSON.stringify(words)}\n`);
  const command = words.splice(0, ["image", "container"].includes(words[0]) ? 2 : 1).join(" ");
  if (!reference[command]) throw new Error(`${program}: unknown command: ${program} ${command}`);
  const given = parse(command, words);
  if (existsSync(store.path("down")))
    throw new Error("Cannot connect to the Docker daemon. Is the docker daemon running?");
  await commands[command](...given);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
