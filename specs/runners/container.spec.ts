import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { command, inTurn } from "../runs/scene.ts";
import { needs } from "../support/index.ts";
import { baseImage, containerPrograms, startContainer } from "./rigs/container.mjs";
import { away, held } from "./scene.ts";
import { conformance } from "./suite.ts";

beforeEach(() => needs(...containerPrograms));

conformance(startContainer);

const states = (rig) => rig.boxes().map(({ state }) => state);

test("a step sees nothing of this machine, and a failed run's container is kept until it is cleaned", async () => {
  const { w, p, rig } = await away(startContainer, { todo: [] });
  p.write("tasks/todo.md", `- ${command(`touch ~/mark; cat "${p.path("tasks/done.md")}"`, "id=www111")}\n`);
  await p.clt("run");
  expect((await p.clt("logs www111")).stdout).toContain("No such file");
  await w.until(() => states(rig).join() === "exited");
  expect(existsSync(join(rig.boxes()[0].files, "root/mark"))).toBe(true);
  expect((await p.clt("doctor")).stdout).toContain(`${rig.boxes()[0].name}, of the run www111/1, is kept`);
  await p.clt("agent clean");
  expect(rig.boxes()).toEqual([]);
});

test("a container is stopped while its run waits, and goes on; if it is removed, the next run has the session", async () => {
  const never = held({ say: "COMPLETED: Never." });
  const { w, p, rig, prompts } = await away(startContainer, {
    script: inTurn(
      ["echo kept > ~/mark", "QUESTION: Which?"],
      ["tr a-z A-Z < ~/mark", never.step],
      ["touch work.txt", "COMPLETED: Done."],
    ),
  });
  await p.clt("run");
  await w.until(() => states(rig).join() === "exited");
  await p.clt("threads reply www111 That");
  await never.reached;
  expect(JSON.stringify(w.model.requests.at(-1).results)).toContain("KEPT");
  await w.until(
    async () => (await p.clt("logs www111")).stdout.includes("tr a-z") && p.read("tasks/doing.md").includes("codex:"),
  );
  await w.exec("docker", ["rm", "--force", rig.boxes()[0].name]);
  expect((await p.clt("wait www111")).code).toBe(0);
  expect(prompts()[2].prompt).toContain("was lost with its place on the runner");
  expect([await p.states(), new Set(prompts().map(({ thread }) => thread)).size]).toEqual([{ Work: "done" }, 1]);
  await w.until(() => rig.boxes().length === 0);
});

test("the runner `docker` builds the project's Dockerfile, again when it changes, and says why one does not build", async () => {
  const { p, rig } = await away(startContainer, { todo: [] });
  await p.clt("agent set runner docker");
  const run = async (id, line) => {
    p.write({
      ".clt/Dockerfile": `FROM ${baseImage}\n${line}\n`,
      "tasks/todo.md": `- ${command(`echo $FLAVOUR > ${id}`, `id=${id}`)}\n`,
    });
    await p.clt(`run ${id}`);
  };
  await run("first1", "ENV FLAVOUR=plain");
  await run("second", "ENV FLAVOUR=salted");
  expect([p.read("first1"), p.read("second")]).toEqual(["plain\n", "salted\n"]);
  await run("third3", "RUN echo no luck && false");
  expect(await p.json("why third3")).toMatchObject({ state: "blocked", reason: expect.stringContaining("no luck") });
  expect(rig.boxes()).toEqual([]);
});
