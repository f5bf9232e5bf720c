// A real sshd on loopback, with keys, config and a home folder of its own.
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { dist, writeFiles } from "../../support/world.mjs";
import { farEnvironment, freePorts, furnishHome, tomlOf } from "./far.mjs";
import { startRelay } from "./relay.mjs";

/** For `needs`. It is not on an ordinary account's PATH. */
export const sshdPath = "/usr/sbin/sshd";

/** As on a host that has had a box before. Sending the build costs more than a short run does. */
function plantBuild(boxes) {
  const names = readdirSync(dist).filter((name) => /^(bundle-.*|clt\.js|far\.js|package\.json|lock-.*)$/.test(name));
  const folder = join(boxes, "builds", /bundle-(\w+)/.exec(names.join())[1]);
  mkdirSync(folder, { recursive: true });
  for (const name of names) copyFileSync(join(dist, name), join(folder, name));
}

/** `shell` stands for the login shell. `config` is more lines of the user's ssh config, and `server` of sshd's. */
export async function startSshd(world, { shell = "/bin/sh", config = "", server = "", hasBuild = true } = {}) {
  const folder = join(world.folder, "sshd");
  const at = (name) => join(folder, name);
  const home = at("far home");
  furnishHome(world, home);
  mkdirSync(at("tmp"));
  const env = { ...farEnvironment(world, home, at("bin")), TMPDIR: at("tmp") };
  for (const key of ["host", "user"]) execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", at(key)]);
  // As root it insists on this empty folder, which its service would have made.
  if (process.platform === "linux" && process.getuid() === 0) mkdirSync("/run/sshd", { recursive: true, mode: 0o755 });

  const [port] = await freePorts(1);
  const relay = await startRelay(port);
  const variables = Object.entries(env).map(([name, value]) => `"${name}=${value}"`);
  writeFiles(folder, {
    // sshd starts in the account's real home folder.
    login: `#!/bin/sh\ncd "$HOME" && exec ${shell} -c "$SSH_ORIGINAL_COMMAND"\n`,
    known_hosts: `far ${readFileSync(at("host.pub"), "utf8")}`,
    sshd_config: `${server}
ListenAddress 127.0.0.1:${port}
HostKey ${at("host")}
AuthorizedKeysFile ${at("user.pub")}
AuthenticationMethods publickey
PidFile none
UsePAM no
StrictModes no
PermitUserRC no
SetEnv ${variables.join(" ")}
ForceCommand exec ${at("login")}
`,
    ssh_config: `Host far
${config}
HostName 127.0.0.1
Port ${relay.port}
User ${userInfo().username}
HostKeyAlias far
UserKnownHostsFile ${at("known_hosts")}
GlobalKnownHostsFile /dev/null
IdentityFile ${at("user")}
IdentitiesOnly yes
IdentityAgent none
KexAlgorithms curve25519-sha256
`,
  });
  const sshd = world.spawn(sshdPath, ["-D", "-e", "-f", at("sshd_config")], { cwd: folder });
  await sshd.printed("Server listening");

  const options = { type: "ssh", host: "far", args: ["-F", at("ssh_config")] };
  const boxes = join(home, ".local/state/clt/boxes");
  if (hasBuild) plantBuild(boxes);
  return {
    options,
    toml: tomlOf(options),
    env: {},
    home,
    /** Whatever lies in the default folder. */
    boxes: () => (existsSync(boxes) ? readdirSync(boxes) : []).map((name) => ({ name, state: "present" })),
    connections: relay.connections,
    cut: relay.cut,
    restore: relay.restore,
    async close() {
      await relay.close();
      sshd.kill("SIGKILL");
    },
  };
}
