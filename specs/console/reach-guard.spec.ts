import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer, Server } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { reachOf } from "../../actors/console/reach.ts";
import { operations } from "../../actors/operations/table.ts";
import { offerFor } from "../../ui/console/offers.ts";
import { listen } from "../../ui/web/listener.ts";
import { command, scene } from "../runs/scene.ts";
import { clientOf, loggedIn, servesDisplay } from "./reach.ts";

const pages = ["/", "/console.js", "/console.css", "/icon.svg", "/inspector", "/terminal", "/terminal.js"];
const sockets = ["/socket", "/terminal"];

/** Every route is on, and a run's display answers with what it was asked. */
async function everything() {
  const made = await scene({ git: false, todo: [command("node display.cjs", "id=shows1")] });
  const echo = `({ url, headers }, response) => response
    .writeHead(200, { "Set-Cookie": "a=b", "Service-Worker-Allowed": "/", Location: "/" })
    .end(JSON.stringify({ url, headers }))`;
  made.p.write("display.cjs", servesDisplay(echo));
  const [served] = await Promise.all([loggedIn(made.p, ["--allow-shell", "--allow-gfx"]), made.p.clt("run --detach")]);
  const shown = new URL(await made.w.until(async () => (await served.ask("console.display", { task: "shows1" })).url));
  return { ...made, ...served, gfx: clientOf(shown), ticket: shown.pathname.replace("vnc.html", "") };
}

test("W1: the console and its displays are bound to loopback, also with a public address", async () => {
  const spy = vi.spyOn(Server.prototype, "listen");
  onTestFinished(() => spy.mockRestore());
  const reach = reachOf({ port: 0, allowGfx: true, publicUrl: "https://a.test", gfxUrl: "https://b.test" }, "/");
  for (const binding of [reach.console, reach.gfx]) onTestFinished((await listen(binding, {})).close);
  expect(spy.mock.contexts.map((server) => server.address().address)).toEqual(["127.0.0.1", "127.0.0.1"]);
});

test.each([
  [{ host: "0.0.0.0" }, "in the clear"],
  [{ host: "192.0.2.1", publicUrl: "https://a.test" }, "in the clear"],
  [{ host: "a.test" }, "must be an IP address"],
  [{ host: "::", cert: "c", key: "k" }, "under which name"],
  [{ cert: "c" }, "go together"],
  [{ cert: "/dev/null", key: "/dev/null" }, "cannot be used for TLS"],
  [{ publicUrl: "http://a.test" }, "in the clear"],
  [{ publicUrl: "http://127.0.0.1.a.test" }, "in the clear"],
  [{ publicUrl: "https://a.test/clt" }, "cannot be"],
  [{ publicUrl: "https://me:pw@a.test" }, "cannot be"],
  [{ publicUrl: "https://*.test" }, "cannot be"],
  [{ publicUrl: "https://a.test", allowGfx: true }, "an origin of its own"],
  [{ publicUrl: "https://a.test", allowGfx: true, gfxUrl: "https://a.test:443" }, "an origin of its own"],
  [{ gfxPort: 1 }, "which are off"],
])("W1: %j is refused", (input, cause) => expect(() => reachOf(input, "/")).toThrow(cause));

test("W2, W3: every route refuses a foreign Host or Origin, and all that holds anything needs its secret", async () => {
  const { url, port, gfxPort, origin, token, send, upgrade, logIn, gfx, ticket } = await everything();
  const statuses = async (asked) => [...new Set((await Promise.all(asked)).map(({ status }) => status))].sort();
  const ofConsole = (headers) =>
    statuses([
      ...pages.map((path) => send(path, headers)),
      ...sockets.map((path) => upgrade(path, token, headers)),
      logIn(url, headers),
    ]);
  const ofDisplay = (headers) => statuses([gfx.send(ticket, headers), gfx.upgrade(ticket, null, headers)]);
  expect([await ofConsole({ origin }), await ofDisplay({ origin: gfx.origin })]).toEqual([
    [101, 200],
    [101, 200],
  ]);

  for (const [answers, own, other] of [
    [ofConsole, port, gfx.origin],
    [ofDisplay, gfxPort, origin],
  ]) {
    for (const foreign of [
      other,
      "http://elsewhere.test",
      `https://127.0.0.1:${own}`,
      `http://localhost:${own}`,
      "null",
    ])
      expect(await answers({ origin: foreign })).toEqual([403]);
    for (const host of [`rebound.test:${own}`, `localhost.rebound.test:${own}`, "127.0.0.1:1", "localhost"])
      expect(await answers({ host, origin: `http://${host}` })).toEqual([403]);
  }
  expect(await statuses([...sockets.map((path) => upgrade(path, token, {})), gfx.upgrade(ticket, null, {})])).toEqual([
    403,
  ]);

  const standIns = { origin, cookie: `clt-login=${token}`, authorization: `Bearer ${token}` };
  const elsewhere = { host: `localhost:${port}`, origin: `http://localhost:${port}` };
  const wrongs = [null, token.slice(1), new URL(url).hash.slice(7), ticket.slice(1, -1), "..", "%2e%2e"];
  expect(
    await statuses([
      ...sockets.flatMap((path) => wrongs.map((wrong) => upgrade(`${path}?token=${token}`, wrong, standIns))),
      ...sockets.map((path) => upgrade(path, token, elsewhere)),
      ...["../logins", token, ""].map((code) => logIn(url, { "clt-code": code })),
      ...["/", `/${token}/`, `${ticket.slice(0, -2)}/`].flatMap((path) => [gfx.send(path), gfx.upgrade(path, token)]),
    ]),
  ).toEqual([401]);
  for (const path of pages) expect((await send(path)).body).not.toMatch(new RegExp(`${token}|shows1|project-1`));
});

test("W4: paths, projects and ids are only looked up, and a display gets and sets nothing of the browser's", async () => {
  const { w, p, token, home, origin, send, upgrade, ask, terminal, gfx, ticket } = await everything();
  for (const path of ["/../console.js", "/x/../console.js", "/%2e%2e/package.json", "/%", "/__proto__", "//console.js"])
    expect([(await send(path)).status, (await upgrade(path, token)).status]).toEqual([404, 404]);
  for (const path of pages) {
    const { headers } = await send(path);
    expect(headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors '/);
    expect(/unsafe|\*/.test(headers["content-security-policy"])).toBe(path === "/terminal");
    expect(headers["set-cookie"]).toBeUndefined();
  }

  const other = w.project({ files: { "tasks/todo.md": "- Not served\n" } });
  for (const project of [other.root, p.root, "project-2", `../${home}`, "__proto__", 1]) {
    expect(await ask("list", {}, { project })).toMatchObject({ error: { code: "not-found" } });
    expect(await ask("console.display", { task: "shows1" }, { project })).toMatchObject({
      error: { code: "not-found" },
    });
  }
  await (await terminal(token, { project: other.root })).shows("serves no such project");
  for (const id of ["../runs/shows1", "../started/shows1", "shows1/", "./shows1"]) {
    for (const name of ["show", "logs", "diff", "receipt", "history", "cost", "artifact", "kv keys", "workflow"])
      expect([name, await ask(name, { task: { id } })]).toMatchObject([name, { error: { code: "not-found" } }]);
    expect(await ask("console.display", { task: id })).toMatchObject({ error: { code: "no-display" } });
    await (await terminal(token, { project: home, task: id })).shows("no message for a terminal");
  }
  expect(await ask("artifact", { task: { id: "shows1" }, name: "../../../project.json" })).toHaveProperty("error");

  const { headers, body } = await gfx.send(`${ticket}a/b?c=d`, {
    cookie: "tunnel=1",
    authorization: "x",
    "clt-token": token,
  });
  expect(JSON.parse(body)).toEqual({ url: "/a/b?c=d", headers: { host: expect.any(String), connection: "close" } });
  expect(headers["content-security-policy"]).toContain(`frame-ancestors ${origin}; sandbox`);
  for (const answered of [headers, (await gfx.upgrade(ticket)).headers])
    expect(Object.keys(answered).join()).not.toMatch(/cookie|worker|location/);
  expect((await gfx.send(ticket, {}, "POST")).status).toBe(405);
});

test("a display is only ever a port of the run's own block, and ends with the run or the login", async () => {
  const { w, p, ask, gfx, ticket, url, logIn, connect } = await everything();
  const visits = vi.fn((socket) => socket.destroy());
  const bystander = createServer(visits);
  onTestFinished(() => void bystander.close());
  await once(bystander.listen(0, "127.0.0.1"), "listening");
  const named = join(p.state(), "runs/shows1/1/inbox/display.value");
  const own = readFileSync(named, "utf8");
  const watching = async (path) => {
    const socket = gfx.socketTo(path.slice(1));
    await once(socket, "open");
    return { closed: once(socket, "close") };
  };

  const first = await watching(ticket);
  for (const port of [bystander.address().port, "x", `${own}.5`, ""]) {
    writeFileSync(named, String(port));
    expect((await ask("console.display", { task: "shows1" })).error.message).toContain("not one of its own");
    expect((await gfx.send(ticket)).status).toBe(401);
  }
  await first.closed;
  expect(visits).not.toHaveBeenCalled();

  writeFileSync(named, own);
  const checkpoint = join(p.state(), "started/shows1.json");
  const atHome = readFileSync(checkpoint, "utf8");
  writeFileSync(checkpoint, atHome.replaceAll('"runner":"local"', '"runner":"build"'));
  expect((await ask("console.display", { task: "shows1" })).error.message).toBe(
    "This run has no box on build just now.",
  );
  writeFileSync(checkpoint, atHome);

  const ticketOf = async (ask) => new URL((await ask("console.display", { task: "shows1" })).url).pathname;
  const [{ id }] = (await p.json("serve status")).logins;
  const other = await connect((await logIn(url)).body);
  const [revoked, kept] = [await ticketOf(ask), await ticketOf(other.ask)];
  const second = await watching(revoked);
  await p.clt(["serve", "revoke", id]);
  await second.closed;
  expect([(await gfx.send(revoked)).status, (await gfx.send(kept)).status]).toEqual([401, 200]);
  await p.clt("stop shows1");
  await w.until(async () => (await gfx.send(kept)).status === 401);
  expect((await other.ask("console.display", { task: "shows1" })).error.message).toContain("not running");
});

test("by default there is no terminal, no display, and no operation that was not offered", async () => {
  const { p } = await scene({ git: false, todo: ["One"] });
  const { token, gfxPort, send, upgrade, ask } = await loggedIn(p);
  expect(await ask("console.about")).toMatchObject({ shell: false, gfx: false });
  expect([gfxPort, (await send("/terminal")).status, (await upgrade("/terminal", token)).status]).toEqual([
    null,
    404,
    403,
  ]);
  const refused = [
    ...["attach", "console", "verify", "mcp", "init", "serve login", "agent register", "auth login"].map((name) => [
      name,
    ]),
    ...["daemon.exit", "daemon.subscribe", "constructor", "import command", "memory capture"].map((name) => [name]),
    ["console.display", { task: "a" }],
    ["agent set", { key: "access", value: ["full"] }],
    ["agent pause", { path: "/" }],
    ["inspect", { stately: true }],
  ];
  for (const [name, input] of refused) expect([name, (await ask(name, input)).error?.code]).toEqual([name, "denied"]);

  // A parameter that is added to an operation later must not bring a path in with it.
  for (const [name, { params }] of operations)
    for (const param of Object.keys(params).filter((param) => /^(path|file|url|address|command)$/.test(param)))
      expect(() => offerFor(name, { [param]: "x" })).toThrow("does not offer");
});
