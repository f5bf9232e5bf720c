// Preloaded into clt: sends itself SIGKILL just before its DIE_AT-th change to a file name.
const fs = process.getBuiltinModule("node:fs");

let left = Number(process.env.DIE_AT);
for (const name of ["renameSync", "unlinkSync", "rmSync", "mkdirSync", "writeFileSync"]) {
  const real = fs[name];
  fs[name] = (...args) => (--left === 0 ? process.kill(process.pid, "SIGKILL") : real(...args));
}
