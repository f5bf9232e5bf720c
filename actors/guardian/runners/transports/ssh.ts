/** A box on a host is a folder, which whoever enters it makes and removes. All that is ours here is the connection. */
import { join } from "node:path";
import { Failure } from "../../../../runtime/errors.ts";
import type { Answer } from "../../../../runtime/programs.ts";
import { socketPath } from "../../../../runtime/socket/address.ts";
import type { SshOptions } from "../../../config/runners.ts";
import { about, checking } from "../../../doctor/finding.ts";
import { digestOf, stateFolder } from "../../../state/paths.ts";
import { clientOf, complaintOf, linesOf, matchesGlob, requireClient } from "./client.ts";
import { Shared } from "./shared.ts";
import { toolFindings, toolProbe } from "./tools.ts";
import type { Entrance, MakeTransport } from "./transport.ts";

/** Of each option, ssh takes the first value that it meets, so these beat the user's config. */
const imposed = [
  "BatchMode=yes",
  "RequestTTY=no",
  "EscapeChar=none",
  "RemoteCommand=none",
  "PermitLocalCommand=no",
  "ForwardAgent=no",
  "ForwardX11=no",
  "ClearAllForwardings=yes",
  "Tunnel=no",
  "ConnectTimeout=20",
  "ServerAliveInterval=10",
  "ServerAliveCountMax=3",
  "ControlPersist=60",
];

/** An ssh that does not list one of these would refuse it. */
const imposedIfKnown = [
  "SessionType=default",
  "StdinNull=no",
  "ForkAfterAuthentication=no",
  "GSSAPIDelegateCredentials=no",
];

/** At its usual level, ssh would announce the end of the session. */
const onTerminal = ["RequestTTY=force", "LogLevel=ERROR"];

/** What the client needs for itself, even under `SendEnv *`. */
const clientsOwn = /^(PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|SSH_AUTH_SOCK|KRB5CCNAME)$/;

/** ssh binds its socket under a name that is this much longer, and then renames it. */
const socketSuffixBytes = 17;

const refusal = /Permission denied \(|Host key verification failed|Too many authentication failures/;

/** Inside single quotes, fish reads a backslash and csh a `!`. Outside them, all shells agree on what a backslash does. */
const quoted = (word: string): string =>
  word.replace(/([^'\\!]+)|./g, (one, plain) => (plain ? `'${one}'` : `\\${one}`)) || "''";

const flagsOf = (options: string[]): string[] => options.flatMap((option) => ["-o", option]);

/** By control socket. Boxes that start together share one attempt, since sshd drops logins that come in a crowd. */
const attempts = new Shared<Answer>();

export const sshTransport: MakeTransport<SshOptions> = (options, env, hidden) => {
  const { host, args = [], folder = ".local/state/clt/boxes" } = options;
  const client = clientOf(env, hidden);
  const tryIt = `See that \`ssh ${host} true\` works without asking anything.`;

  async function route(code: "runner" | "unreachable") {
    requireClient("ssh", env, code);
    const config = await client(["ssh", "-G", ...flagsOf(imposed), ...args, "--", host]);
    if (config.code !== 0)
      throw new Failure(code, `ssh refuses its settings for ${host}: ${complaintOf(config)}`, tryIt);
    const settings = linesOf(config.stdout).map((line) => line.split(" "));
    const valuesOf = (key: string) => settings.flatMap(([name, ...values]) => (name === key ? values : []));
    const known = imposedIfKnown.filter((option) => valuesOf(option.replace(/=.*/, "").toLowerCase()).length > 0);
    // No option takes back a SendEnv of the config, so the client is not given what it would send.
    const isSent = (name: string) => valuesOf("sendenv").some((glob) => matchesGlob(glob, name));
    const withheld = Object.keys(env).filter((name) => !clientsOwn.test(name) && isSent(name));
    const socket = socketPath(join(stateFolder(), "ssh", digestOf(config.stdout)), socketSuffixBytes);
    const command = (first: string[], program: readonly string[]) => [
      ...["/usr/bin/env", ...withheld.flatMap((name) => ["-u", name]), "SSH_ASKPASS_REQUIRE=never", "ssh"],
      ...flagsOf([...first, ...imposed, ...known]),
      ...["-S", socket.replaceAll("%", "%%"), ...args, "--", host, program.map(quoted).join(" ")],
    ];
    return { socket, command };
  }

  /**
   * Only this call leaves a master behind, so none holds the pipes of an entrance. When the master is gone, or has all
   * the sessions that sshd allows, an entrance makes a connection of its own.
   */
  async function connect(whenRefused: "runner" | "unreachable", signal?: AbortSignal): Promise<Entrance> {
    const { socket, command } = await route(whenRefused);
    const answer = await attempts.join(socket, signal, (signal) =>
      client(command(["ControlMaster=auto"], ["true"]), { signal }),
    );
    if (answer.code === 0)
      return {
        folder,
        command: (program, how) => command(["ControlMaster=no", ...(how?.terminal ? onTerminal : [])], program),
      };
    const isRefused = refusal.test(answer.stderr) || (answer.code !== null && answer.code !== 255);
    throw new Failure(isRefused ? whenRefused : "unreachable", `Cannot enter ${host}: ${complaintOf(answer)}`, tryIt);
  }

  const subject = `ssh ${host}`;
  return {
    confines: false,
    provide: (_box, signal) => connect("runner", signal),
    enter: () => connect("unreachable"),
    leavesFiles: () => true,
    release: (_box, how) => Promise.resolve(how !== "remove"),
    check: () =>
      checking(subject, async () => {
        const entrance = await connect("runner");
        const answer = await client(entrance.command(toolProbe(options.node)));
        return [about(subject).ok("Reachable."), ...toolFindings(subject, answer)];
      }),
  };
};
