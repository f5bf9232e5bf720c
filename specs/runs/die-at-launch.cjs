// Preloaded into a daemon, to kill it at an exact point of its first launch.
const childProcess = require("node:child_process");

const { spawn } = childProcess;
childProcess.spawn = (program, args, options) => {
  if (!args?.includes("keeper")) return spawn(program, args, options);
  if (process.env.DIE === "before") process.kill(process.pid, "SIGKILL");
  // This keeper is slow to claim its folder, so the next daemon starts another.
  const late = ["-c", `until [ -e "$LATE" ]; do sleep 0.02; done; exec /bin/sh "$@"`, "sh", ...args];
  spawn(program, process.env.DIE === "during" ? late : args, options);
  process.kill(process.pid, "SIGKILL");
};
