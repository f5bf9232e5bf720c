// fs-native-extensions takes longer to search for its binary than a board command takes to run. So the binaries are
// copied beside the bundle, and the right one is opened directly, when a lock is first taken.
import { copyFileSync } from "node:fs";
import { join } from "node:path";

const platforms = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64"];

const binding = `let addon;
function open() {
  const opened = { exports: {} };
  process.dlopen(opened, __dirname + "/lock-" + process.platform + "-" + process.arch + ".node");
  return opened.exports;
}
module.exports = new Proxy({}, { get: (_, name) => (addon ??= open())[name] });`;

export const lockAddon = {
  name: "lock-addon",
  setup: (build) => build.onLoad({ filter: /fs-native-extensions\/binding\.js$/ }, () => ({ contents: binding })),
};

export function copyLockAddons(root, outdir) {
  for (const platform of platforms) {
    const prebuilt = join(root, "node_modules/fs-native-extensions/prebuilds", platform, "fs-native-extensions.node");
    copyFileSync(prebuilt, join(outdir, `lock-${platform}.node`));
  }
}
