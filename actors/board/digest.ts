/** Loading node:crypto takes a few milliseconds, which most board commands have no reason to spend. */
export const digest = (text: string): string =>
  process.getBuiltinModule("node:crypto").hash("sha256", text).slice(0, 24);
