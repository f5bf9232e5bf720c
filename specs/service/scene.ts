/** A scene whose PATH leads to stand-ins for the service manager, and never to the machine's own. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { scene } from "../runs/scene.ts";
import { signal, writeFiles } from "../support/index.ts";

/** A Mac always has launchctl, which clt prefers. */
export const managers = process.platform === "darwin" ? ["launchd"] : ["systemd", "launchd"];

export async function serviceScene(kind = managers[0], options = {}) {
  const made = await scene(options);
  const { w, p } = made;
  const folder = join(w.folder, "manager");
  const script = join(import.meta.dirname, "manager.mjs");
  const standIn = (name) => `#!/bin/sh\nexec "${process.execPath}" "${script}" "${folder}" ${name} "$@"\n`;
  const names = ["systemctl", "loginctl", ...(kind === "launchd" ? ["launchctl"] : [])];
  writeFiles(w.bin, Object.fromEntries(names.map((name) => [name, standIn(name)])));
  const managerEnv = (more = {}) =>
    writeFiles(folder, {
      "env.json": JSON.stringify({ HOME: w.home, PATH: "/usr/bin:/bin", SPEC_WORLD: w.folder, ...more }),
    });
  managerEnv();
  await p.clt("agent register");

  const status = (options?) => p.json("agent status", options);
  /** Waits for the service to answer from any process but `old`. */
  const runningAfter = (old) =>
    w.until(async () => {
      const { service } = await status();
      return service.state === "running" && service.pid !== old && service.pid;
    });
  const powerOff = () => w.until(() => w.pids().filter((pid) => signal(pid, "SIGKILL")).length === 0);
  return {
    ...made,
    status,
    runningAfter,
    managerEnv,
    powerOff,
    boot: () => w.exec(process.execPath, [script, folder, "boot"]),
    flag: (name) => writeFiles(folder, { [name]: "" }),
    log: () => (existsSync(join(w.state, "daemon.log")) ? readFileSync(join(w.state, "daemon.log"), "utf8") : ""),
  };
}
