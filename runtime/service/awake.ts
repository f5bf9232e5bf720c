/** Keeps the machine from going to sleep for being idle. Where nothing can, the work merely waits for it to wake. */
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { stdioHiding } from "../keeper/keeper.ts";

/** Each holds for as long as its command runs, and `cat` runs until this process closes the pipe or dies. */
function holderFor(why: string): string[] | null {
  if (process.platform === "darwin") return ["caffeinate", "-i", "cat"];
  const hasBus = process.env.DBUS_SYSTEM_BUS_ADDRESS || existsSync("/run/dbus/system_bus_socket");
  return hasBus ? ["systemd-inhibit", "--what=idle", "--mode=block", "--who=clt", `--why=${why}`, "cat"] : null;
}

/** Returns the function that lets go. `hidden` are descriptors that no child may inherit. */
export function holdOffSleep(why: string, hidden: readonly number[]): () => void {
  const [program, ...args] = holderFor(why) ?? [];
  if (!program) return () => {};
  const holder = stdioHiding(hidden, "pipe", (stdio) => spawn(program, args, { cwd: "/", stdio })).on(
    "error",
    () => {},
  );
  holder.unref();
  for (const output of [holder.stdout, holder.stderr]) output?.resume();
  return () => void holder.stdin?.destroy();
}
