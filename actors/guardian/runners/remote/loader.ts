/** How clt gets into a box: a script short enough for a command line, and the build that it may ask for. */
import { join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { listFolder } from "../../../../runtime/files.ts";
import { filesAt } from "../../../../runtime/parcel.ts";

/** Runs there on any Node. It asks for this build unless that has been there before, and then starts far.js from it. */
export const loader = `
const fs = require("fs"), path = require("path"), [given, build, box] = process.argv.slice(1);
const [major, minor] = process.versions.node.split(".").map(Number);
if (major * 1000 + minor < 20019) { console.log("\\nclt:unfit it has Node " + process.versions.node + ", and clt needs 20.19 or newer"); process.exit(); }
const folder = path.resolve(require("os").homedir(), given.replace(/^~(?=\\/|$)/, ".").replace(/^[$](\\w+)/, (_, name) => process.env[name]));
const own = path.join(folder, "builds", build);
const go = () => require(path.join(own, "far.js")).serve(path.join(folder, box));
let text = "";
if (fs.existsSync(own)) go();
else process.stdout.write("\\nclt:wanted\\n"), process.stdin.on("data", function take(data) {
  text += data;
  if (!data.includes(10)) return;
  process.stdin.off("data", take).pause();
  const copy = own + "." + box + process.pid;
  const all = require("zlib").gunzipSync(Buffer.from(text, "base64"), { chunkSize: 1 << 20 });
  let at = all.indexOf(10) + 1;
  for (const [name, size] of JSON.parse(all.subarray(0, at))) {
    fs.mkdirSync(path.dirname(path.join(copy, name)), { recursive: true, mode: 0o700 });
    fs.writeFileSync(path.join(copy, name), all.subarray(at, (at += size)));
  }
  fs.rename(copy, own, () => fs.rm(copy, { recursive: true, force: true }, go));
});`.replace(/\n\s*/g, " ");

const onlyAtHome = /^(node_modules|(daemon|check-store|terminal|handoff|proxy)\.js|page-.*|.*\.cache.*)$/;

/** A line of names and sizes, and then the files' bytes. A parcel would be larger, and slower to unpack. */
async function pack(): Promise<string> {
  const names = listFolder(__dirname).filter((name) => !onlyAtHome.test(name));
  const files = names.flatMap((name) => [...filesAt(join(__dirname, name), name)]);
  const index = Buffer.from(`${JSON.stringify(files.map(([name, data]) => [name, data.length]))}\n`);
  const packed = await promisify(gzip)(Buffer.concat([index, ...files.map(([, data]) => data)]), { level: 1 });
  return packed.toString("base64");
}

let build: Promise<string> | undefined;

/** Packed once, as each new container or job asks for it. */
export function buildToSend(): Promise<string> {
  build ??= pack();
  build.catch(() => (build = undefined));
  return build;
}
