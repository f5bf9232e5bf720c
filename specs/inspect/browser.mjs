// The system's Chromium, kept off the network. It loads without vitest, for the screenshots.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

// The address bar's two pop-ups are pages of their own, in every window, and double what a visit costs.
const unused = ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"];
// Chromium reads only the last such list, so those of Playwright's that matter here are repeated.
const disturbing = [
  "PaintHolding",
  "DestroyProfileOnBrowserClose",
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "HttpsUpgrades",
  "HttpsFirstBalancedModeAutoEnable",
  "MediaRouter",
  "OptimizationHints",
  "NetworkTimeServiceQuerying",
  "AimEnabled",
  "PreconnectToSearch",
];

const args = [
  `--disable-features=${[...unused, ...disturbing].join()}`,
  "--disable-gpu",
  "--disable-lcd-text",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
];

export function startBrowser() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const executablePath = folders.map((folder) => join(folder, "chromium")).find((path) => existsSync(path));
  if (!executablePath) throw new Error("There is no `chromium` on the PATH. Install it, and try again.");
  return chromium.launch({ executablePath, args });
}

/** Starts `clt inspect --web` in a project, and returns the running command with the addresses that it printed. */
export async function servePage(project, more = [], options = {}) {
  const running = project.start(["inspect", "--web", "--json", ...more], options);
  await running.printed("\n");
  return { running, ...JSON.parse(running.stdout) };
}
