/** What every runner must do. One file for each runs it, so that they run side by side. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { command, inTurn } from "../runs/scene.ts";
import { away, filesOf, held, places, sleeper } from "./scene.ts";

export function conformance(start): void {
  const side = start ? "far" : "home";
  const noteSide = 'case "$PWD" in *"/my home/"*) echo home;; *) echo far;; esac';

  test("an agent's task is set up, adopted by the next daemon, repaired in the same session, and lands as one commit", async () => {
    const second = held({ run: "echo two >> work.txt" });
    const { w, p, rig, prompts, killDaemon } = await away(start, {
      files: {
        ".gitignore": "deps/\n",
        "old.txt": "old\n",
        "clt.toml": `setup = ["mkdir -p deps && echo once >> deps/log"]\nverify = ['${noteSide}; test "$(cat deps/log)" = once && test -e fixed']\n`,
      },
      script: inTurn(
        [
          `${noteSide} > side; rm old.txt; printf '\\0\\377' > binary; printf '#!/bin/sh' > tool; chmod +x tool; ln -s side link; echo one >> work.txt`,
          second.step,
          "COMPLETED: Done.",
        ],
        ["touch fixed; clt note 'Mended it.'", "COMPLETED: Fixed."],
      ),
    });
    p.write("mine.txt", "uncommitted");
    await p.clt("run --detach");
    await second.reached;
    await killDaemon();
    second.open();
    const { code, stdout } = await p.clt("wait www111");
    expect(code, stdout).toBe(0);

    const [first, repair, ...more] = prompts();
    expect([repair.thread, repair.turn, more, p.read("work.txt")]).toEqual([first.thread, 1, [], "one\ntwo\n"]);
    expect(repair.prompt).toContain(`\n    ${side}\n`);
    expect(p.git("rev-list", "--count", "HEAD")).toBe("2");
    expect(filesOf(p)).toEqual(["binary", "fixed", "link", "old.txt", "side", "tool", "work.txt"]);
    expect([p.read("link"), p.exists("old.txt")]).toEqual([`${side}\n`, false]);
    expect(p.git("ls-tree", "HEAD", "tool")).toMatch(/^100755/);
    expect(p.git("status", "--porcelain")).toBe("?? mine.txt");
    expect(p.read("tasks/done.md")).toContain("Mended it.");
    expect((await p.json("history"))[0].tokens).toEqual(w.model.used());
    expect((await p.clt("logs")).stdout).toMatch(/deps\/log[^]*COMPLETED: Done[^]*touch fixed[^]*COMPLETED: Fixed\./);
    await w.until(async () => (await places(rig)).length === 0);
  });

  test("`ask`, `kv` and the board work from inside; stop leaves no process, even one that left its group, and keeps the work", async () => {
    const { command: sleep, count } = sleeper();
    const script = `if [ -e work.txt ]; then echo rest >> work.txt; exit; fi
clt kv set colour "$(clt ask Which)" && clt kv get colour > answer && clt list > seen
echo half > work.txt; setsid ${sleep} & ${sleep}`;
    const { w, p, rig } = await away(start, {
      files: { "work.sh": script },
      todo: [command("sh work.sh", "id=www111")],
      backlog: ["Something for later"],
    });
    await p.clt("run --detach");
    await w.until(() => readdirSync(join(p.state(), "runs/www111/1/inbox")).length > 0);
    await w.until(async () => (await p.json("threads")).length === 1);
    await p.clt("threads reply www111 blue");
    await w.until(() => count() === 2);
    expect(await p.json("stop www111")).toMatchObject([{ state: "stopped" }]);
    expect(count()).toBe(0);
    expect((await p.clt("diff www111")).stdout).toContain("+half");
    expect((await p.clt("kv get colour --task www111")).stdout).toBe("blue\n");
    await w.until(async () => (await places(rig)).every(({ state }) => state !== "running"));

    expect((await p.clt("resume www111 --follow")).code).toBe(0);
    expect([p.read("work.txt"), p.read("answer")]).toEqual(["half\nrest\n", "blue\n"]);
    expect(p.read("seen")).toContain("Something for later");
  });
}
