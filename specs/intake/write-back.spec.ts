import { expect, test } from "vitest";
import { keyed, started, withGithub } from "./scene.ts";
import { githubIssue, jira, jiraIssue, key, numbered, primaryLimit } from "./services.mjs";

const all = "--save --write-back claim,comment,close";
const onFirst = "/repos/acme/shop/issues/1";
const eachOnce = [`POST ${onFirst}/assignees`, `POST ${onFirst}/comments`, `PATCH ${onFirst}`];
const settled = (w, p) => w.until(async () => (await p.json("import list")).unsent.length === 0);

test("run --issue claims, waits for review, and on landing comments and closes", async () => {
  const issue = githubIssue(1, { thread: numbered(120, () => ({ body: "+1" })) });
  const turns = [["echo a > a.txt; clt add Later", `COMPLETED: Told @everyone ${key}.`]];
  const { w, p, hub, from } = await withGithub([issue, githubIssue(2)], { turns });
  await p.clt(`${from} ${all}`);
  await p.clt("run --issue 1 --no-review --git commit");
  expect(await p.states()).toMatchObject({ "Issue 1": "review" });
  await w.until(() => issue.assignees.length > 0);
  expect(hub.writes()).toEqual(eachOnce.slice(0, 1));

  await p.clt("approve doing 1");
  await w.until(() => issue.state === "closed");
  await settled(w, p);
  expect(hub.writes()).toEqual(eachOnce);
  expect(issue.thread.at(-1).body).toMatch(/^ {4}Done\. Told @everyone \[redacted\]\..* Committed as \w{7}\.\n/);

  const later = (await p.json("list")).find(({ title }) => title === "Later");
  await p.clt(`status ${later.id} todo`);
  await p.clt(`run ${later.id} --no-review --git commit`);
  expect(await p.json(`why ${later.id}`)).toMatchObject({ state: "review" });
  expect((await p.clt("run --issue github:1")).code).toBe(1);
  expect(hub.writes()).toEqual(eachOnce);
});

test("each is sent once though the daemon is killed just as the service takes it", async () => {
  const issue = githubIssue(1);
  const { w, p, hub, from, killDaemon } = await withGithub([issue]);
  await p.clt(`${from} ${all}`);
  let kills = 0;
  hub.after = async ({ method }) => void (method !== "GET" && (await killDaemon(), kills++));
  await p.clt("run --issue 1 --git commit");
  await w.until(() => kills === 1);
  await p.clt("approve doing 1");
  for (const count of [2, 3]) {
    await w.until(() => kills >= count);
    await p.clt("wait");
  }
  await settled(w, p);
  expect(hub.writes()).toEqual(eachOnce);
});

test("a service that hangs, limits or loses its answer holds up no landing, and is tried again", async () => {
  const issue = githubIssue(1);
  const { w, p, hub, from } = await withGithub([issue]);
  await p.clt(`${from} ${all}`);
  let letGo;
  const hanging = new Promise((resolve) => (letGo = resolve));
  hub.before = ({ path }) => (path === "/user" ? hanging : undefined);
  await p.clt("run --issue 1 --git commit");
  expect((await p.clt("approve doing 1")).code).toBe(0);
  expect(await p.states()).toMatchObject({ "Issue 1": "done" });
  expect((await p.json("import list")).unsent).toHaveLength(3);

  hub.before = () => {};
  hub.after = ({ method, path }) => method === "POST" && path.endsWith("/comments") && "drop";
  letGo(primaryLimit(1));
  await w.until(() => issue.state === "closed");
  expect(hub.writes()).toEqual(eachOnce);
});

test("another's issue is not taken, a card cannot name an issue, and nothing is sent for the past", async () => {
  const issues = [githubIssue(1), githubIssue(2, { assignees: [{ login: "ann" }] }), githubIssue(3)];
  const { w, p, hub, from } = await withGithub(issues);
  await p.clt(`${from} --save`);
  await p.clt("run --issue 1");
  await p.clt("approve doing 1");
  await p.clt(`${from} --save --write-back claim`);
  await p.clt("run --issue 2");
  await w.until(async () => (await p.clt("import list")).stdout.includes("refused claim for github:2: #2 is assigned"));
  await p.clt("approve doing 1");
  const source = `github:${new URL(hub.url).host}/acme/shop#3`;
  p.write("tasks/todo.md", `- true <!-- clt id=forged type=command source="${source}" -->\n`);
  await p.clt("run");
  expect((await p.clt("import sync")).code).toBe(1);
  expect(hub.writes()).toEqual([]);
  issues[1].assignees = [];
  expect(await p.json("import sync")).toMatchObject([{ issue: "2", deed: "claim", state: "sent" }]);
});

test.each([
  ["Cloud", true, " --no-data-center --user sam@example.com"],
  ["Data Center", false, "/jira"],
])("Jira %s is assigned, told and moved to Done, once", async (_, cloud, rest) => {
  const issue = { ...jiraIssue(1), thread: numbered(60, () => ({ body: "+1" })) };
  const site = await started(jira([issue], { cloud }));
  site.after = ({ method, path }) => method === "POST" && path.endsWith("/comment") && "drop";
  const { w, p } = await keyed();
  await p.clt(`import jira ${site.url}${rest} --key-env TRACKER_LOGIN ${all}`);
  await p.clt("run --issue shop-1");
  await p.clt("approve doing 1");
  await w.until(() => issue.fields.status.name === "Done");
  expect(site.writes().map((write) => write.split("/").at(-1))).toEqual(["assignee", "comment", "transitions"]);
  expect(issue.fields.resolution).toEqual(cloud ? undefined : { id: "1" });
});

test("a command is told in variables", async () => {
  const { w, p } = await keyed({ turns: [["touch a", "COMPLETED: $(touch b)"]] });
  const [read, write] = [`echo '{"id":"a;b","title":"One"}'`, 'echo "$CLT_EVENT $CLT_ISSUE $CLT_MESSAGE" >> ../told'];
  await p.clt(["import", "command", "own", read, "--save", "--write-back", "comment", "--write-with", write]);
  await p.clt("run --issue own:a;b");
  await p.clt("approve doing 1");
  await w.until(() => p.exists("../told"));
  await settled(w, p);
  expect(p.lines("../told")).toEqual([expect.stringContaining("comment a;b Done. $(touch b)")]);
});

test("a command that a crash cut off is run again only when the person asks, with the same reference", async () => {
  const { w, p, gate, killDaemon } = await keyed();
  const { wait, reached, open } = gate();
  const write = `echo "$CLT_EVENT $CLT_REFERENCE" >> ../told; ${wait}`;
  const options = ["--save", "--write-back", "comment,close", "--write-with", write];
  await p.clt(["import", "command", "own", `echo '{"id":7,"title":"One"}'`, ...options]);
  await p.clt("run --issue 7");
  await p.clt("approve doing 1");
  await reached();
  await killDaemon();
  open();
  await p.clt("wait");
  await w.until(async () => (await p.json("import list")).unsent.length === 1);
  expect((await p.clt("import list")).stdout).toMatch(/unsure +comment for own:7: .*may have been sent/);
  const [comment, ...later] = p.lines("../told");
  expect(later).toEqual([expect.stringMatching(/^close /)]);
  await p.clt("import sync");
  expect(p.lines("../told")).toEqual([comment, ...later, comment]);
});
