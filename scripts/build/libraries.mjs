// Two bundled libraries need a part replaced.
import { copyFileSync } from "node:fs";
import { join } from "node:path";

const platforms = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64"];

const replacing = (name, filter, contents) => ({
  name,
  setup: (build) => build.onLoad({ filter }, () => ({ contents })),
});

/** The package's own search for its binary takes longer than a whole board command. Readers never load it at all. */
export const lockAddon = replacing(
  "lock-addon",
  /fs-native-extensions\/binding\.js$/,
  `let addon;
  function open() {
    const addon = { exports: {} };
    process.dlopen(addon, __dirname + "/lock-" + process.platform + "-" + process.arch + ".node");
    return addon.exports;
  }
  module.exports = new Proxy({}, { get: (_, name) => (addon ??= open())[name] });`,
);

export function copyLockAddons(root, outdir) {
  for (const platform of platforms) {
    const prebuilt = join(root, "node_modules/fs-native-extensions/prebuilds", platform, "fs-native-extensions.node");
    copyFileSync(prebuilt, join(outdir, `lock-${platform}.node`));
  }
}

/**
 * `atomically` imports when-exit, which catches every fatal signal and raises it again. One Ctrl-C would then reach our
 * own handlers twice, and a second one means "exit at once".
 */
export const leaveSignalsAlone = replacing(
  "leave-signals-alone",
  /when-exit\/dist\/node\/index\.js$/,
  `export default (callback) => process.once("exit", callback);`,
);
