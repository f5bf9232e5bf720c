/** `CLT_SEEDS=2000` tries more seeds. `CLT_SEED=n` replays one, and prints all that happened in it. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { build } from "esbuild";
import { expect, onTestFinished, test, vi } from "vitest";
import { buildSimulator } from "../simulator/build.mjs";
import { checkout, thorough } from "../support/index.ts";
import { launch } from "../support/processes.mjs";

vi.mock("esbuild", () => ({ build: vi.fn() }));

const { CLT_SEED, CLT_SEEDS = thorough ? "40" : "2" } = process.env;
const seeds = CLT_SEED ? 1 : Number(CLT_SEEDS);
const own = (name) => join(import.meta.dirname, "simulation", `${name}.ts`);

const fakes = {
  "actors/board/write.ts": own("write"),
  "actors/config/registry.ts": own("config"),
  "actors/config/settings.ts": own("config"),
};

const swap = {
  name: "schedules",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\./ }, ({ path, importer }) => {
      const fake = fakes[relative(checkout, resolve(dirname(importer), path))];
      return fake && { path: fake };
    }),
};

/** As the simulator would be built, so with all of its fakes, but with another program and a few more. */
async function buildProgram(outfile) {
  await buildSimulator(outfile);
  const [options] = vi.mocked(build).mock.lastCall;
  const esbuild = await vi.importActual("esbuild");
  await esbuild.build({ ...options, entryPoints: [own("main")], plugins: [swap, ...options.plugins] });
}

test(
  `${seeds} weeks of crashes, sleep and changing clocks break no promise`,
  { timeout: 90_000 + seeds * 1_000 },
  async () => {
    const folder = mkdtempSync(join(tmpdir(), "clt-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const program = join(folder, "simulation.mjs");
    await buildProgram(program);
    const options = JSON.stringify({ first: Number(CLT_SEED ?? 1), count: seeds, traced: Boolean(CLT_SEED) });
    const env = { CLT_AGENT_STATE_DIR: "/state", HOME: "/home" };
    const running = launch(process.execPath, ["--max-semi-space-size=64", program, options], { env });
    onTestFinished(() => void running.kill("SIGKILL"));
    const { stdout, stderr } = await running.exited;
    expect(stderr).toBe("");
    const { passed, failures, counts, trace } = JSON.parse(stdout);
    if (trace) console.log(trace.join("\n"));
    expect([failures, passed]).toEqual([[], seeds]);
    // Passing says little unless the rare paths were walked.
    const deaths = ["looking", "recording", "firing"].map((state) => `daemon dies while its scheduler is ${state}`);
    const rare = [
      ...deaths,
      "store is lost",
      "card is cleared away",
      "person clears a blocked card",
      "project is paused",
    ];
    if (seeds >= 40) expect(rare.filter((what) => !counts[what])).toEqual([]);
  },
);
