/** Connections to a port on a box's loopback. Each goes through the transport's client, so the box publishes none. */
import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { Failure } from "../../../../runtime/errors.ts";
import type { Env } from "../../../redact.ts";
import { transportFor } from "../transports/index.ts";
import { boxesOfTask, boxOf, readBox } from "./records.ts";

export type Dial = () => Socket;

const relay = `
const socket = require("net").connect(Number(process.argv[1]), "127.0.0.1").setNoDelay();
socket.on("error", () => {}).on("close", () => process.stdin.destroy());
process.stdin.on("end", process.exit).pipe(socket).pipe(process.stdout);`.replaceAll("\n", " ");

export function boxInUse(root: string, task: string, runner: string): string {
  const box = boxesOfTask(root, task).find((one) => one.runner === runner && one.state === "held" && one.provided);
  if (box) return box.name;
  throw new Failure("no-display", `This run has no box on ${runner} just now.`, "`clt why` says what it waits for.");
}

export async function tunnelTo(name: string, port: number, env: Env): Promise<Dial> {
  const box = readBox(name);
  const entrance = box && (await transportFor(box.options, env).enter(boxOf(box)));
  if (!box || !entrance) throw new Failure("no-display", `The box ${name} is gone.`);
  const command = entrance.command([box.options.node ?? "node", "-e", relay, String(port)]);
  return () => {
    // Of a child's pipes, only those past stderr go both ways.
    const client = spawn("/bin/sh", ["-c", 'exec "$@" <&3 >&3 3>&-', "clt", ...command], {
      env,
      cwd: "/",
      stdio: ["ignore", "ignore", "ignore", "pipe"],
      detached: true,
    });
    const socket = client.stdio[3] as Socket;
    client.on("error", (error) => socket.destroy(error));
    return socket.on("close", () => client.kill());
  };
}
