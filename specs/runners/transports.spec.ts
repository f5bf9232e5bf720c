import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { describe, expect, test } from "vitest";
import { needs, sample, thorough, until } from "../support/index.ts";
import { kinds } from "./kinds.ts";
import { baseImage, containerPrograms, startContainer } from "./rigs/container.mjs";
import { reference } from "./rigs/engine/reference.mjs";
import { nomadPrograms, startNomad } from "./rigs/nomad.mjs";
import { session } from "./rigs/session.mjs";
import { sshdPath, startSshd } from "./rigs/sshd.mjs";

const words = ["", "a b", "it's", '"q"', "\\", "\\\\'", "$HOME ${x} $(id) `id`", "a\nb", "!1 ~ * ; # %h", "-t", "é✓"];
const echoWords = ["node", "-e", "console.log(JSON.stringify(process.argv.slice(1)))", "--", ...words];
const detach = `const c = require("child_process").spawn("sleep", ["600"], { detached: true, stdio: "ignore" });
c.unref(); console.log(c.pid)`;
const failure = (code, text = "") => ({ code, message: expect.stringContaining(text) });
const levels = (findings) => findings.map(({ level }) => level);

test.for(sample(Object.keys(kinds)))(
  "%s passes words and bytes, and what a session starts outlives it",
  async (kind) => {
    needs(...kinds[kind].programs);
    const { w, p, transport, box, provide, inside, sh } = await session(kinds[kind].start);
    const entrance = await provide();
    expect(JSON.parse((await inside(entrance, echoWords)).text)).toEqual(words);
    expect((await inside(entrance, ["sh", "-c", "exit 7"])).code).toBe(7);
    expect(await sh(entrance, 'echo "$HOME"')).not.toBe(w.home);
    expect(await sh(entrance, "git --version && codex --version")).toMatch(/git version.*codex/s);

    const bytes = Buffer.concat([Buffer.from("\n~.\r~.\x10\x11\x04"), randomBytes(20 << 20)]);
    const echoed = await inside(entrance, ["cat"], bytes);
    expect([echoed.code, echoed.bytes.length, echoed.bytes.equals(bytes)]).toEqual([0, bytes.length, true]);

    const pid = parseInt((await inside(entrance, ["node", "-e", detach])).text);
    await provide();
    const again = await transport.enter(box());
    expect(await sh(again, `cat /proc/${pid}/comm && kill ${pid} && echo signalled`)).toBe("sleep\nsignalled");

    expect(new Set(levels(await transport.check(p.root)))).toEqual(new Set(["ok"]));
    expect(await transport.release(box(), "remove")).toBe(false);
    expect(await transport.release(box(), "remove")).toBe(false);
    expect(await transport.release(box("clt-never"), "remove")).toBe(false);
  },
);

describe("ssh", () => {
  const ssh = (given?) => (needs(sshdPath, "ssh"), session(startSshd, given));

  test.for(["bash", "zsh", "fish"])("words arrive whole through %s", async (shell) => {
    needs(shell);
    const { provide, inside } = await ssh({ setUp: { shell } });
    expect(JSON.parse((await inside(await provide(), echoWords)).text)).toEqual(words);
  });

  test("boxes share a connection, and sessions past sshd's limit make their own", async () => {
    const { rig, provide, open } = await ssh();
    const entrances = await Promise.all(Array.from({ length: 12 }, (_, n) => provide(`clt-${n}`)));
    expect(rig.connections()).toBe(1);
    const held = entrances.map((entrance) => open(entrance, ["sh", "-c", "echo in; cat"]));
    await until(() => held.every(({ text }) => text() === "in\n"));
    expect(rig.connections()).toBe(3);
    for (const { child } of held) child.stdin.end();
    for (const { ended } of held) expect((await ended).code).toBe(0);
  });

  test("the user's config forwards nothing and changes no command", async () => {
    const config =
      "SendEnv *\nForwardAgent yes\nRequestTTY force\nRemoteCommand false\nStdinNull yes\nSessionType none";
    const { provide, sh, inside } = await ssh({
      setUp: { config, server: "AcceptEnv *_TOKEN" },
      env: { MY_TOKEN: "t" },
    });
    const entrance = await provide();
    expect(await sh(entrance, 'echo "[$MY_TOKEN$SSH_AUTH_SOCK$SSH_TTY]"')).toBe("[]");
    expect((await inside(entrance, ["cat"], "a\n")).text).toBe("a\n");
  });

  test("a cut link ends its sessions and is unknown, until it is restored", async () => {
    const { p, rig, transport, box, provide, open, sh } = await ssh();
    const held = open(await provide(), ["sh", "-c", "echo in; cat"]);
    await until(held.text);
    rig.cut();
    expect((await held.ended).code).toBe(255);
    await expect(transport.enter(box())).rejects.toMatchObject({ code: "unreachable" });
    await expect(provide()).rejects.toMatchObject({ code: "unreachable" });
    expect(levels(await transport.check(p.root))).toEqual(["fail"]);
    rig.restore();
    expect(await sh(await transport.enter(box()), "echo back")).toBe("back");
  });

  test("a refused login fails a new box, and says nothing of an old one", async () => {
    const { transport, box, provide } = await ssh({ setUp: { config: "PubkeyAuthentication no" } });
    await expect(provide()).rejects.toMatchObject({
      code: "runner",
      message: expect.stringContaining("Permission denied"),
    });
    await expect(transport.enter(box())).rejects.toMatchObject({ code: "unreachable" });
  });

  test("doctor misses Node there, and the client here", async () => {
    const { p, transportWith } = await ssh();
    expect(await transportWith({ node: "/no/node" }).check(p.root)).toContainEqual(
      expect.objectContaining({ level: "fail", detail: "Node is not found there." }),
    );
    expect(await transportWith({}, { PATH: "/no" }).check(p.root)).toMatchObject([
      { level: "fail", detail: "`ssh` is not on the PATH." },
    ]);
  });
});

describe("docker", () => {
  const docker = (given?) => (needs(...containerPrograms), session(startContainer, given));
  const built = (Dockerfile, files = {}) =>
    docker({
      options: { image: undefined },
      files: { ".clt/Dockerfile": `FROM ${baseImage}\n${Dockerfile}`, ...files },
    });

  test.for(["docker", "podman"])("%s has its limits, and nothing of this machine", async (type) => {
    const options = { cpus: 1.5, memory: 512, network: "none", args: ["--env", "GIVEN=yes"] };
    const { w, p, rig, provide, sh, inside } = await docker({ setUp: { type }, options, env: { MY_TOKEN: "t" } });
    const entrance = await provide();
    expect(rig.boxes()[0].flags).toMatchObject({ cpus: "1.5", memory: "512m", init: true });
    expect(rig.boxes()[0].flags.label).toEqual([`clt.project=${p.root}`, "clt.run=k3f9x2/1"]);
    expect(await sh(entrance, 'echo "[$MY_TOKEN$GIVEN]"')).toBe("[yes]");
    for (const path of [p.root, w.home, `/proc/${process.pid}`])
      expect((await inside(entrance, ["test", "-e", path])).code).toBe(1);
    const dial = `net.connect(${new URL(w.model.url).port}, "127.0.0.1", process.exit).on("error", (e) => console.log(e.code))`;
    expect((await inside(entrance, ["node", "-e", dial])).text).toBe("ECONNREFUSED\n");
  });

  test.for(["park", "keep"])("%s stops a container, which starts again with its files", async (how) => {
    const { rig, transport, box, provide, sh } = await docker();
    const entrance = await provide();
    await sh(entrance, `mkdir ${entrance.folder}; echo work >${entrance.folder}/file`);
    expect([await transport.release(box(), how), await transport.release(box(), how)]).toEqual([true, true]);
    expect(rig.boxes()).toMatchObject([{ state: "exited" }]);
    expect(await sh(await transport.enter(box()), `cat ${entrance.folder}/file`)).toBe("work");
    await transport.release(box(), "remove");
    expect([rig.boxes(), await transport.enter(box()), await transport.release(box(), how)]).toEqual([[], null, false]);
  });

  test("an engine that is down is unknown", async () => {
    const { p, rig, transport, box, provide } = await docker();
    await provide();
    rig.cut();
    for (const call of [() => transport.enter(box()), () => transport.release(box(), "remove"), provide])
      await expect(call()).rejects.toMatchObject(failure("unreachable", "Cannot connect"));
    expect(levels(await transport.check(p.root))).toEqual(["fail"]);
    rig.restore();
    expect(await transport.enter(box())).not.toBeNull();
  });

  test("a Dockerfile is built again when what it copies changes, and the old image goes with its last box", async () => {
    const { p, rig, transport, box, provide, sh } = await built('COPY v /opt/v\nENTRYPOINT ["false"]', { v: "one" });
    expect(await sh(await provide("clt-a"), "cat /opt/v")).toBe("one");
    p.write("v", "two");
    expect(await sh(await provide("clt-b"), "cat /opt/v")).toBe("two");
    expect(await sh(await provide("clt-a"), "cat /opt/v")).toBe("one");
    expect(rig.images()).toHaveLength(3);
    await transport.release(box("clt-a"), "remove");
    expect(rig.images()).toHaveLength(2);
  });

  test("boxes share a build, and one that gives up fails no other and leaves nothing", async () => {
    const { w, p, rig, said, provide } = await built("");
    const gate = `${w.folder}/tmp/gate`;
    p.write(".clt/Dockerfile", `FROM ${baseImage}\nRUN until [ -e ${gate} ]; do sleep 0.02; done`);
    const builds = () => rig.calls().filter(([verb]) => verb === "build").length;
    const first = provide("clt-a");
    await until(builds);
    const stop = new AbortController();
    const quitter = provide("clt-b", stop.signal);
    await until(() => said.length === 2);
    const others = [provide("clt-c"), provide("clt-d")];
    await until(() => said.length === 4);
    stop.abort();
    await expect(quitter).rejects.toMatchObject({ name: "AbortError" });
    expect(builds()).toBe(1);
    p.write(gate, "");
    await Promise.all([first, ...others]);
    expect([builds(), rig.boxes().map(({ name }) => name)]).toEqual([2, ["clt-a", "clt-c", "clt-d"]]);
  });

  test("what asking again would not mend fails the run with its cause", async () => {
    const { p, provide, transportWith } = await built("RUN seq 1000 1100; exit 3");
    const error = await provide().catch((error) => error);
    expect(error).toMatchObject(failure("runner", "1100\nThe command"));
    expect(error.message).not.toContain("1050\n");
    for (const [options, text] of [
      [{ image: "absent" }, "pull access denied"],
      [{ dockerfile: "Absent" }, "There is no"],
      [{ image: baseImage, dockerfile: "x" }, "both"],
      [{ image: baseImage, args: ["--no-such-flag"] }, "--no-such-flag"],
    ])
      await expect(provide("clt-b", undefined, transportWith(options))).rejects.toMatchObject(failure("runner", text));
    expect(levels(await transportWith({ dockerfile: "Absent" }).check(p.root))).toEqual(["ok", "fail"]);
  });

  test("each flag that the double takes is in the real client's help", ({ skip }) => {
    const help = (command) => spawnSync("docker", [...command.split(" "), "--help"], { encoding: "utf8" }).stdout;
    if (!help("stop")?.includes("--timeout")) skip("needs the client of Docker 28 or newer");
    // With buildx installed, `build` accepts this without listing it.
    const listed = (command) => `${help(command)} --force-rm `;
    for (const [command, flags] of Object.entries(reference)) {
      const text = listed(command);
      for (const [name, { short }] of Object.entries(flags))
        expect(text).toContain(`${short ? `-${short}, ` : ""}--${name} `);
    }
  });
});

describe.runIf(thorough)("nomad", () => {
  const nomad = (given?) => (needs(...nomadPrograms), session(startNomad, given));

  test("boxes wait for room on one poll, and any release frees it and ends what that box alone left running", async () => {
    const { w, rig, transport, said, box, provide, inside } = await nomad({ setUp: { room: 2 } });
    const leave = async (name) => parseInt((await inside(await provide(name), ["node", "-e", detach])).text);
    const [mine, other] = await Promise.all([leave("clt-a"), leave("clt-a1")]);
    expect(w.pids()).toContain(mine);
    const stop = new AbortController();
    const up = [];
    const waiting = ["b", "c", "d", "e"].map((id) => provide(`clt-${id}`, stop.signal).then(() => up.push(id)));
    await until(() => said.filter((text) => text === "Waiting for room in Nomad (memory)").length === 4);
    const before = rig.connections();
    expect([await transport.release(box("clt-a"), "park"), await transport.release(box("clt-a"), "keep")]).toEqual([
      false,
      false,
    ]);
    await until(() => up.length === 1);
    expect(rig.connections() - before).toBeLessThan(14);
    expect(await transport.enter(box("clt-a"))).toBeNull();
    await until(() => !w.pids().includes(mine));
    expect(w.pids()).toContain(other);
    expect((await rig.boxes()).filter(({ state }) => state === "running").map(({ name }) => name)).toEqual([
      "clt-a1",
      `clt-${up[0]}`,
    ]);
    stop.abort();
    expect((await Promise.allSettled(waiting)).filter(({ reason }) => reason?.name === "AbortError")).toHaveLength(3);
  });

  test("a job that can never run fails with the cause", async () => {
    const { p, provide, transportWith } = await nomad();
    for (const [n, [options, text]] of [
      [{ driver: "exec" }, "has the exec driver"],
      [{ image: "node", driver: undefined }, "has the docker driver"],
      [{ memory: 4096 }, "even when empty"],
      [{ datacenters: ["moon*"] }, "moon*"],
      [{ pool: "absent" }, "absent"],
      [{ driver: "docker" }, "needs an image"],
    ].entries()) {
      const transport = transportWith(options);
      await expect(provide(`clt-${n}`, undefined, transport)).rejects.toMatchObject(failure("runner", text));
      expect(await transport.check(p.root)).toMatchObject([{ level: "fail", detail: expect.stringContaining(text) }]);
    }
    await expect(provide("clt-n", undefined, transportWith({ namespace: "absent" }))).rejects.toMatchObject(
      failure("runner", "absent"),
    );
  });

  test("a cut link and a silent node are unknown, and a replacement is not the box", async () => {
    const { rig, transport, box, provide, sh } = await nomad({
      setUp: { heartbeat: 1 },
      env: { NOMAD_TOKEN: "hunter2" },
    });
    const allocation = await sh(await provide(), "echo $NOMAD_ALLOC_ID$NOMAD_TOKEN");
    rig.cut();
    const error = await transport.enter(box()).catch((error) => error);
    expect([error.code, error.message.includes("hunter2")]).toEqual(["unreachable", false]);
    await expect(transport.release(box(), "remove")).rejects.toMatchObject(failure("unreachable"));
    rig.restore();

    rig.freeze();
    await until(async () => (await rig.boxes())[0].state === "unknown");
    await expect(transport.enter(box())).rejects.toMatchObject(failure("unreachable", "as unknown"));
    rig.thaw();
    expect(await sh(await until(() => transport.enter(box())), "echo $NOMAD_ALLOC_ID")).toBe(allocation);
    expect(await rig.api("allocations")).toHaveLength(1);

    const Job = await rig.api("job/clt-one");
    Job.TaskGroups[0].Tasks[0].Env = { EDITED: "by a person" };
    await rig.api("jobs", { Job });
    await until(async () =>
      (await rig.api("allocations")).some(({ ID, ClientStatus }) => ID !== allocation && ClientStatus === "running"),
    );
    await until(async () => (await rig.boxes())[0].state !== "running");
    expect(await transport.enter(box())).toBeNull();
    await expect(provide()).rejects.toMatchObject(failure("runner", "ended on far"));
  });
});
