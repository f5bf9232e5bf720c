/** What every runner must do. One file for each runs it, so that they run side by side. */
import { expect, test } from "vitest";
import { command, inTurn } from "../runs/scene.ts";
import { away, filesOf, held, places, sleeper } from "./scene.ts";

export function conformance(start): void {
  const side = start ? "far" : "home";
  const noteSide = 'case "$PWD" in *"/my home/"*) echo home;; *) echo far;; esac';

  test("an agent's task is set up, repaired in the same session and checked there, and lands as one commit", async () => {
    const { w, p, rig, prompts } = await away(start, {
      files: {
        ".gitignore": "deps/\n",
        "old.txt": "old\n",
        "clt.toml": `setup = ["mkdir -p deps && echo once >> deps/log"]\nverify = ['${noteSide}; test "$(cat deps/log)" = once && test -e fixed']\n`,
      },
      script: inTurn(
        [
          `${noteSide} > side; rm old.txt; printf '\\0\\377' > binary; printf '#!/bin/sh' > tool; chmod +x tool; ln -s side link`,
          "COMPLETED: Done.",
        ],
        ["touch fixed; clt note 'Mended it.'", "COMPLETED: Fixed."],
      ),
    });
    p.write("mine.txt", "uncommitted");
    const { code, stdout } = await p.clt("run");
    expect(code, stdout).toBe(0);

    const [first, second] = prompts();
    expect([second.thread, second.turn]).toEqual([first.thread, 1]);
    expect(second.prompt).toContain(`\n    ${side}\n`);
    expect(p.git("rev-list", "--count", "HEAD")).toBe("2");
    expect(filesOf(p)).toEqual(["binary", "fixed", "link", "old.txt", "side", "tool"]);
    expect([p.read("link"), p.exists("old.txt")]).toEqual([`${side}\n`, false]);
    expect(p.git("ls-tree", "HEAD", "tool")).toMatch(/^100755/);
    expect(p.git("status", "--porcelain")).toBe("?? mine.txt");
    expect(p.read("tasks/done.md")).toContain("Mended it.");
    expect((await p.json("history"))[0].tokens).toEqual(w.model.used());
    expect((await p.clt("logs")).stdout).toMatch(/deps\/log[^]*COMPLETED: Done[^]*touch fixed[^]*COMPLETED: Fixed\./);
    await w.until(async () => (await places(rig)).length === 0);
  });

  test("stop leaves no process, even one that left its group, and keeps the work", async () => {
    const { command: sleep, count } = sleeper();
    const { w, p } = await away(start, {
      script: inTurn(
        [`echo half > work.txt; setsid ${sleep} & ${sleep}`, "COMPLETED: Never."],
        ["echo rest >> work.txt", "COMPLETED: Done."],
      ),
    });
    await p.clt("run --detach");
    await w.until(() => count() === 2);
    expect(await p.json("stop www111")).toMatchObject([{ state: "stopped" }]);
    expect(count()).toBe(0);
    expect((await p.clt("diff www111")).stdout).toContain("+half");

    expect((await p.clt("resume www111 --follow")).code).toBe(0);
    expect(p.read("work.txt")).toBe("half\nrest\n");
    expect(new Set(w.model.requests.map(({ thread }) => thread)).size).toBe(1);
  });

  test("the daemon is killed mid-run, and the next one adopts the run", async () => {
    const second = held({ run: "echo two >> work.txt" });
    const { p, killDaemon, prompts } = await away(start, {
      verify: "test -e work.txt",
      script: inTurn(["echo one >> work.txt", second.step, "COMPLETED: Done."]),
    });
    await p.clt("run --detach");
    await second.reached;
    await killDaemon();
    second.open();
    expect((await p.clt("wait www111")).code).toBe(0);
    expect([prompts().length, p.read("work.txt"), p.git("rev-list", "--count", "HEAD")]).toEqual([
      1,
      "one\ntwo\n",
      "2",
    ]);
  });

  test("`ask`, `kv` and the board work from inside", async () => {
    const { w, p } = await away(start, {
      todo: [
        command('clt kv set colour "$(clt ask Which)" && clt kv get colour > answer && clt list > seen', "id=www111"),
      ],
      backlog: ["Something for later"],
    });
    await p.clt("run --detach");
    await w.until(async () => (await p.json("threads")).length === 1);
    await p.clt("threads reply www111 blue");
    expect((await p.clt("wait www111")).code).toBe(0);
    expect(p.read("answer")).toBe("blue\n");
    expect(p.read("seen")).toContain("Something for later");
    expect((await p.clt("kv get colour --task www111")).stdout).toBe("blue\n");
  });
}
