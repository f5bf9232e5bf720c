/** `clt doctor`. Agents, Git and projects are looked at from inside the daemon, with the environment that its work gets. */
import { statfsSync } from "node:fs";
import { Failure } from "../../../runtime/errors.ts";
import { lineupFor } from "../../accounts/lineup.ts";
import { hasBoard } from "../../board/root.ts";
import { knownProjects, projectAt } from "../../config/registry.ts";
import { loadSettings } from "../../config/settings.ts";
import { callDaemon } from "../../daemon/client.ts";
import type { Daemon } from "../../daemon/daemon.ts";
import { sightDaemon } from "../../daemon/sight.ts";
import { agentFindings, boundsOf } from "../../doctor/agents.ts";
import { about, checking, type Finding } from "../../doctor/finding.ts";
import { otherCopies, pty } from "../../doctor/install.ts";
import { gitVersion, projectFindings } from "../../doctor/projects.ts";
import { rehearse } from "../../doctor/rehearsal.ts";
import { redactor } from "../../redact.ts";
import { serviceFindings } from "../../service/findings.ts";
import { skillFindings } from "../../skills/findings.ts";
import { stateFolder } from "../../state/paths.ts";
import type { Call } from "../operation.ts";

const roomBytesMin = 1 << 30;

async function store({ options, tree }: Daemon, signal: AbortSignal): Promise<Finding[]> {
  const { ok, warn, fail } = about("store");
  // The daemon then starts afresh, which drops this connection, and the client asks again.
  if (!options.checkStore()) await new Promise((resolve) => signal.addEventListener("abort", resolve));
  const { recovery } = options;
  const { bavail, bsize } = statfsSync(stateFolder());
  const aside = [...tree.host.rows].flatMap(([id, { setAside }]) => (setAside === null ? [] : `${id}: ${setAside}`));
  const found = [
    tree.host.storeTrouble !== null && fail(tree.host.storeTrouble, `Free some space in ${stateFolder()}.`),
    recovery &&
      warn(
        `It was damaged (${recovery.damage}), and has been rebuilt.`,
        `Nothing more is needed. The old one is in ${recovery.quarantine}.`,
      ),
    ...aside.map((cause) => fail(`Set aside after repeated crashes: ${cause}`, "Run `clt agent recover`.")),
    bavail * bsize < roomBytesMin &&
      warn(
        `Its disk has ${Math.round((bavail * bsize) / 2 ** 20)} MiB free.`,
        "Run `clt worktree clean` and `clt agent clean`.",
      ),
  ].filter((finding) => !!finding);
  return found.length > 0 ? found : [ok("It is whole.")];
}

async function inside({ deep }: { deep?: boolean }, call: Call<string>): Promise<Finding[]> {
  const { root, daemon } = call;
  const env = daemon?.options.serving ? process.env : call.env;
  const hidden = daemon?.options.hidden ?? [];
  const findings = daemon ? await store(daemon, call.signal) : [];
  const damaged = (problem: string) => findings.push(about("registry").fail(problem, "Repair that file or delete it."));
  const all = knownProjects(damaged).filter((project) => project.registered && project.root !== root);
  findings.push(
    ...(await checking("this project", () => {
      const here = projectAt(root);
      if (hasBoard(root) || here.registered) all.unshift(here);
      return [];
    })),
  );
  const projects: Awaited<ReturnType<typeof projectFindings>>[] = [];
  for (const project of all) projects.push(await projectFindings(project, env, hidden));
  const agents = await checking("agents", () => {
    const uses = projects.flatMap((project) => project.uses);
    if (all.length > 0) return agentFindings(uses, env);
    const { settings } = loadSettings(root, env);
    return agentFindings(
      [{ ...lineupFor(settings, {}, env)[0], needed: true, confined: boundsOf(root, settings) }],
      env,
    );
  });
  findings.push(...agents, ...(await gitVersion(env)), ...projects.flatMap((project) => project.findings));
  // Here it is this project's turn; elsewhere, every registered one's.
  for (const project of !deep ? [] : all.filter((one) => one.root === root || all[0]?.root !== root)) {
    const subject = `${project.name} checks`;
    findings.push(
      ...(await checking(subject, () =>
        rehearse(project.root, subject, env, hidden, (command) => call.progress(command)),
      )),
    );
  }
  const redact = redactor(env);
  return findings.map((finding) => ({ ...finding, detail: redact(finding.detail) }));
}

export async function doctor(input: { deep?: boolean }, call: Call<string>): Promise<Finding[]> {
  const { env, daemon } = call;
  if (daemon) {
    const whose = daemon.options.serving ? "its own environment" : "this shell's environment";
    return [about("daemon").ok(`Version ${CLT_VERSION}, with ${whose}.`), ...(await inside(input, call))];
  }
  const install = await Promise.all([
    otherCopies(env),
    pty(env),
    checking("service", () => serviceFindings(env)),
    checking("skills", () => skillFindings(call.root, env)),
  ]);
  let reached = false;
  const seen = await checking("daemon", async () => {
    if ((await sightDaemon()) === "silent")
      throw new Failure(
        "daemon",
        "It does not answer.",
        `Run \`clt agent restart\`, or end the process in ${stateFolder()}/daemon.pid. Running tasks go on.`,
      );
    const findings = (await callDaemon("doctor", input, call)) as Finding[];
    reached = true;
    return findings;
  });
  return [...install.flat(), ...seen, ...(reached ? [] : await inside(input, call))];
}
