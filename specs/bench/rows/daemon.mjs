// These read /proc, so they run on Linux.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { signal } from "../../support/processes.mjs";
import { commandBoard, registerAll, startDaemon } from "../projects.mjs";
import { inNodeStarts, median, timeClt } from "../timing.mjs";

const kilobytes = (pid, file, field) => parseInt(readFileSync(`/proc/${pid}/${file}`, "utf8").split(`\n${field}:`)[1]);

const dispatch = {
  name: "add to process started, daemon up",
  unit: "N",
  target: 2.2,
  async measure(world) {
    const project = world.project({ git: true, files: commandBoard([]) });
    await project.clt("agent register");
    await startDaemon(world);
    return inNodeStarts(world, async (at) => {
      const calledAt = performance.timeOrigin + performance.now();
      timeClt(world, ["add", "--type", "command", `date +%s%N > ../started-${at}`]);
      await project.clt("wait");
      return Number(project.read(`../started-${at}`)) / 1e6 - calledAt;
    });
  },
};

const overhead = (git) => ({
  name: `overhead per command task, 50 in series, ${git ? "in a repository" : "plain folder"}`,
  unit: "N",
  target: 1,
  async measure(world) {
    const files = commandBoard(Array.from({ length: 50 }, (_, at) => `: ${at}`));
    await startDaemon(world);
    const sample = async () => {
      const project = world.project({ git, files });
      const start = performance.now();
      assert.match((await project.clt("run")).stdout, /50 tasks done/);
      return (performance.now() - start) / 50;
    };
    return inNodeStarts(world, sample, { samples: 9, warmUps: 1 });
  },
});

async function hundredLiveRuns(world) {
  const files = commandBoard(['echo "$CLT_RUN $CLT_INBOX" > live; exec sleep 600']);
  const projects = Array.from({ length: 100 }, () => world.project({ files }));
  await world.clt("agent set jobs 100 --user");
  await registerAll(world, projects);
  const daemon = await startDaemon(world);
  await world.until(() => projects.every((project) => project.read("live").endsWith("\n")));
  return { projects, daemon };
}

const adoption = {
  name: "restart to 100 live runs adopted",
  unit: "ms",
  target: 1_000,
  async measure(world) {
    let { projects, daemon } = await hundredLiveRuns(world);
    const samples = [];
    for (let round = 0; round < 5; round++) {
      daemon.kill("SIGKILL");
      await daemon.exited;
      // Only a guardian that is following its process reads the inbox, so the note on the card proves the adoption.
      for (const project of projects) {
        const [, run, inbox] = /(\S+) (.*)/.exec(project.read("live"));
        project.write(
          join(inbox, `${round}.json`),
          JSON.stringify({ run, message: { kind: "note", text: `round ${round}` } }),
        );
      }
      const start = performance.now();
      daemon = world.start("agent daemon");
      for (let left = projects; left.length > 0; await sleep(5)) {
        left = left.filter((project) => !project.read("tasks/doing.md").includes(`round ${round}`));
      }
      samples.push(performance.now() - start);
    }
    return { figure: median(samples), note: "until a note from each run is on its card" };
  },
};

const runMemory = {
  name: "memory per headless run, agent aside",
  unit: "MB",
  target: 2,
  async measure(world) {
    const idle = await startDaemon(world);
    const before = kilobytes(idle.pid, "status", "VmRSS");
    idle.kill("SIGTERM");
    await idle.exited;
    const { daemon } = await hundredLiveRuns(world);
    const keepers = world.pids().filter((pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8").includes("\0keeper\0"));
    assert.equal(keepers.length, 100);
    const [keeper, resident] = [
      ["smaps_rollup", "Pss"],
      ["status", "VmRSS"],
    ].map((field) => median(keepers.map((pid) => kilobytes(pid, ...field))) / 1024);
    const inDaemon = (kilobytes(daemon.pid, "status", "VmRSS") - before) / 1024 / 100;
    const note = `keeper ${keeper.toFixed(2)} proportional (${resident.toFixed(2)} resident), daemon ${inDaemon.toFixed(2)}`;
    return { figure: keeper + inDaemon, note };
  },
};

let idled;

/** One measurement serves both rows. It spans two sweeps. */
async function idle(world) {
  const projects = Array.from({ length: 1_000 }, () => world.project({ files: commandBoard([]) }));
  await registerAll(world, projects);
  const { pid } = await startDaemon(world);
  const published = () =>
    readdirSync(join(world.state, "projects")).every((key) =>
      readdirSync(join(world.state, "projects", key)).includes("status.json"),
    );
  await world.until(published);
  // About a minute after the start, V8 gives back the memory that starting took, once.
  await sleep(75_000);
  const cpuMs = () =>
    readdirSync(`/proc/${pid}/task`).reduce(
      (sum, task) => sum + parseInt(readFileSync(`/proc/${pid}/task/${task}/schedstat`, "utf8")) / 1e6,
      0,
    );
  const [before, spanMs] = [cpuMs(), 120_000];
  await sleep(spanMs);
  return { megabytes: kilobytes(pid, "status", "VmRSS") / 1024, percent: ((cpuMs() - before) / spanMs) * 100 };
}

const idleRows = [
  {
    name: "idle daemon, 1,000 projects: memory",
    unit: "MB",
    target: 90,
    measure: async (world) => (idled ??= await idle(world)).megabytes,
  },
  {
    name: "idle daemon, 1,000 projects: processor",
    unit: "%",
    target: 0.1,
    measure: async (world) => (idled ??= await idle(world)).percent,
  },
];

const kills = {
  name: "500 kills over 200 tasks: lost or run twice",
  unit: "tasks",
  target: 0,
  async measure(world) {
    const names = Array.from({ length: 200 }, (_, at) => String(at));
    const project = world.project({
      git: true,
      files: commandBoard(names.map((name) => `echo ${name} >> ran; sleep 0.5`)),
    });
    await project.clt("agent register");
    const done = () => project.read("tasks/done.md").split("\n- ").length - 1;
    let count = 0;
    for (; count < 500 || done() < names.length; count++) {
      const daemon = world.start("agent daemon");
      // Most kills fall in the daemon's first moments of work, and some in its start-up.
      if (count % 5 > 0) await daemon.printed("The daemon is running");
      await sleep(Math.random() * (count % 5 > 0 ? 80 : 200));
      signal(daemon.pid, "SIGKILL");
      await daemon.exited;
    }
    const ran = project.read("ran").trim().split("\n");
    const figure = names.filter((name) => ran.indexOf(name) < 0 || ran.indexOf(name) !== ran.lastIndexOf(name)).length;
    return { figure: figure + Math.abs(done() - names.length), note: `${count} kills` };
  },
};

export const rows = [dispatch, overhead(false), overhead(true), adoption, runMemory, ...idleRows, kills];
