// The part of `docker COMMAND --help` (28.2) that the double implements. It refuses any other flag.
const flag = { type: "boolean" };
const value = { type: "string" };
const list = { type: "string", multiple: true };

export const reference = {
  version: {},
  pull: { quiet: { ...flag, short: "q" } },
  build: { file: { ...value, short: "f" }, tag: { ...value, short: "t" }, label: list, "force-rm": flag },
  create: {
    name: value,
    label: { ...list, short: "l" },
    env: { ...list, short: "e" },
    init: flag,
    entrypoint: value,
    "no-healthcheck": flag,
    cpus: value,
    memory: { ...value, short: "m" },
    "memory-swap": value,
    network: value,
  },
  start: {},
  exec: { interactive: { ...flag, short: "i" }, tty: { ...flag, short: "t" }, "detach-keys": value },
  stop: { timeout: { ...value, short: "t" } },
  rm: { force: { ...flag, short: "f" }, volumes: { ...flag, short: "v" } },
  "container inspect": { format: { ...value, short: "f" } },
  "image inspect": { format: { ...value, short: "f" } },
  "image prune": { force: { ...flag, short: "f" }, filter: value },
};

export const podmanOnly = { create: { "http-proxy": value } };
