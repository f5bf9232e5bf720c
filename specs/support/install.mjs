import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkout, dist } from "./world.mjs";

const ownVersion = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8")).version;

/** A second install in this world. With a `version`, it is another build, as after an upgrade. */
export function install(w, version) {
  const folder = join(w.folder, version ?? "other");
  const names = readdirSync(dist).filter((name) => !/\.cache\.\d+$/.test(name));
  const ownBuild = /bundle-(\w+)/.exec(names.join())[1];
  const build = version ? createHash("sha256").update(version).digest("hex").slice(0, 12) : ownBuild;
  mkdirSync(join(folder, "dist"), { recursive: true });
  for (const name of names) {
    const [from, to] = [join(dist, name), join(folder, "dist", name.replace(ownBuild, build))];
    if (!["clt.js", "daemon.js"].includes(name)) copyFileSync(from, to);
    else {
      const text = readFileSync(from, "utf8").replaceAll(ownBuild, build);
      writeFileSync(to, text.replace(`"${ownVersion}"`, `"${version ?? ownVersion}"`), { mode: 0o755 });
    }
  }
  symlinkSync(join(checkout, "node_modules"), join(folder, "node_modules"));
  const start = (args) => w.spawn(process.execPath, [join(folder, "dist/clt.js"), ...args.split(" ")]);
  return {
    start,
    clt: (args) => start(args).exited,
    path: (name) => join(folder, name),
    remove: () => rmSync(folder, { recursive: true }),
  };
}
