import type { Settings } from "../../machines/rules/settings.ts";
import { loadSettings } from "../config/settings.ts";
import type { Call } from "./operation.ts";

/** Warns if they rest on a file's last good version, and so may not be what the person wrote. */
export function settingsFor(call: Pick<Call, "root" | "env" | "warn">): Settings {
  const { settings, problem } = loadSettings(call.root, call.env);
  if (problem !== null) call.warn?.(problem);
  return settings;
}
