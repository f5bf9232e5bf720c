import { buildSync } from "esbuild";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { startBrowser } from "../inspect/browser.mjs";
import { command, scene } from "../runs/scene.ts";
import { checkout, needs, writeFiles } from "../support/index.ts";
import { startProxy } from "./proxy.mjs";
import { codeIn, startConsole } from "./reach.ts";

let browser;
afterAll(async () => (await browser)?.close());

/** In place of the console's own script, so that these specs do not depend on where it shows the two. */
const contents = `
import { h, render } from "preact";
import { Display } from "./ui/console/page/display.tsx";
import { Terminal } from "./ui/console/page/terminal.tsx";
import { call } from "./ui/web/page/console.ts";
document.body.style.cssText = "margin: 0; height: 100vh";
window.about = () => call("console.about", {}).catch(({ code, message }) => ({ code, message }));
window.show = async (name, task) => {
  const props = { project: (await about()).home, task, onEnd: () => (window.ended = true) };
  render(h({ Display, Terminal }[name], props), document.body);
};`;

const built = buildSync({
  stdin: { contents, resolveDir: checkout },
  tsconfig: `${checkout}/tsconfig.page.json`,
  bundle: true,
  write: false,
  outfile: "console.js",
});

async function visit(url, options = {}) {
  const settings = { viewport: { width: 640, height: 480 }, ignoreHTTPSErrors: true, ...options };
  const page = await (await (browser ??= startBrowser())).newPage(settings);
  onTestFinished(() => page.close());
  for (const { path, text: body } of built.outputFiles) {
    const name = path.slice(path.lastIndexOf("/"));
    const contentType = name.endsWith(".js") ? "text/javascript" : "text/css";
    await page.route(`**${name}`, (route) => route.fulfill({ body, contentType }));
  }
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.goto(url);
  const frame = page.frameLocator("iframe");
  return { page, errors, frame, shows: (hasText) => frame.locator(".xterm-rows", { hasText }).waitFor() };
}

async function proxies(count) {
  const started = await Promise.all(Array.from({ length: count }, startProxy));
  for (const { close } of started) onTestFinished(close);
  return started;
}

test("a phone logs in through a TLS proxy, stays so, uses a shell, and is logged out by a revocation", async () => {
  needs("chromium");
  const [{ w, p }, [proxy]] = await Promise.all([scene({ git: false }), proxies(1)]);
  const { url, address, port } = await startConsole(p, ["--public-url", proxy.url, "--allow-shell"]);
  proxy.leadTo(port);
  const { page, errors, frame, shows } = await visit(address, {
    viewport: { width: 390, height: 600 },
    hasTouch: true,
    isMobile: true,
  });
  expect(await page.evaluate("about()")).toMatchObject({ code: "login" });

  await Promise.all([page.waitForEvent("load"), page.goto(url)]);
  expect(await page.evaluate("about()")).toMatchObject({ shell: true });
  expect(page.url()).toBe(address);
  await page.reload();
  errors.length = 0;
  await page.evaluate("show('Terminal')");
  await shows(/[$#] /);
  await page.keyboard.type(`printf '\\033[31m<b>%s</b>\\033[0m\\n' "$(stty size)"; cat\n`);
  await shows(/<b>\d\d 4\d<\/b>/);
  const colour = (element) => element.ownerDocument.defaultView.getComputedStyle(element).color;
  expect(await frame.locator(".xterm-fg-1").first().evaluate(colour)).toBe("rgb(204, 0, 0)");
  await frame.getByRole("button", { name: "^C" }).tap();
  await shows("^C");
  await page.keyboard.type("exit\n");
  await w.until(() => page.evaluate("window.ended"));
  expect(errors).toEqual([]);

  const token = await page.evaluate("localStorage['clt-login']");
  const requestLines = proxy.heard().match(/(GET|POST) \S+ HTTP/g);
  expect(requestLines.join()).not.toMatch(new RegExp(`${token}|${codeIn(url)}`));
  expect(await page.context().cookies()).toEqual([]);
  await page.goto(`${address}terminal`);
  await page.getByText("Open a terminal from the console.").waitFor();
  await page.goto(`${address}inspector`);
  await page.locator("h1", { hasText: "daemon" }).waitFor();
  await p.clt("serve revoke --all");
  await page.goto(address);
  expect(await page.evaluate("about()")).toEqual({ code: "login", message: "This browser is not logged in." });
});

test("an agent's session is taken over in the browser, and handed back", async () => {
  needs("chromium");
  const { w, p, gate } = await scene({ todo: ["Work <!-- clt id=www111 -->"] });
  const held = gate();
  w.model.script = ({ prompt, results }) => {
    if (!prompt.startsWith("# Task")) return { say: "An aside." };
    if (results.length > 0) return { say: "COMPLETED: Done." };
    return { run: prompt.includes("Where things stand") ? "touch finished" : held.wait };
  };
  const trusted = `[projects.${JSON.stringify(p.root)}]\ntrust_level = "trusted"\n`;
  writeFiles(w.home, { ".codex/config.toml": p.read("../.codex/config.toml") + trusted });
  const run = p.start("run");
  const { page, shows } = await visit((await startConsole(p, ["--allow-shell"])).url, {
    viewport: { width: 900, height: 600 },
  });
  await held.reached();
  await page.evaluate("show('Terminal', 'www111')");
  await shows(/gpt-6.* ·[^]*for shortcuts/i);
  await page.keyboard.insertText("/quit");
  await shows("/quit");
  await w.until(async () => (await page.keyboard.press("Enter"), page.evaluate("window.ended")));
  expect([(await run.exited).code, p.exists("finished")]).toEqual([0, true]);
});

const desktop = `
Xvfb -displayfd 3 -screen 0 320x240x24 -nolisten tcp -noreset 3> number &
until [ -s number ]; do sleep 0.05; done
export DISPLAY=:$(cat number)
xlogo -geometry 320x240+0+0 -bg '#ff00ff' -fg '#00ff00' &
port=$((CLT_PORT_BASE + 40))
x11vnc -quiet -forever -shared -nopw -noshm -rfbport 0 -no6 -unixsock vnc &
until [ -S vnc ]; do sleep 0.05; done
websockify --web /usr/share/novnc --unix-target "$PWD/vnc" 127.0.0.1:$port 2> said &
until grep -q proxying said; do sleep 0.05; done
clt kv set display $port
wait`;

test("a real Xvfb display is visible through --allow-gfx, directly and behind a proxy, and not without it", async () => {
  needs("chromium", "Xvfb", "x11vnc", "websockify", "xlogo");
  const { w, p } = await scene({ git: false, todo: [command("sh desktop.sh", "id=shows1")] });
  p.write("desktop.sh", desktop);
  const [front, beside] = await proxies(2);
  const [served, plain] = await Promise.all([
    startConsole(p, ["--allow-gfx", "--public-url", front.url, "--gfx-url", beside.url]),
    startConsole(p),
    p.clt("run --detach"),
  ]);
  front.leadTo(served.port);
  beside.leadTo(served.gfxPort);
  const corner = `[...document.querySelectorAll("canvas")]
    .map((canvas) => [canvas.width, ...canvas.getContext("2d").getImageData(5, 120, 1, 1).data]).join()`;

  for (const [link, origin] of [
    [served.localUrl, `http://127.0.0.1:${served.gfxPort}`],
    [served.url, beside.url],
  ]) {
    const { page } = await visit(link);
    await page.evaluate("show('Display', 'shows1')");
    const inside = await w.until(() => page.frames().find((one) => one.url().includes("vnc.html")));
    await w.until(async () => (await inside.evaluate(corner)) === "320,255,0,255,255");
    expect(await inside.evaluate("[origin, localStorage['clt-login'], document.referrer]")).toEqual([
      origin,
      undefined,
      "",
    ]);
    await expect(inside.evaluate("parent.localStorage")).rejects.toThrow("SecurityError");
    expect(beside.heard()).not.toContain(await page.evaluate("localStorage['clt-login']"));
  }

  const { page } = await visit(plain.url);
  await page.evaluate("show('Display', 'shows1')");
  await page.getByText("Displays are off. Start the console with --allow-gfx.").waitFor();
  expect([plain.gfxPort, page.frames().length]).toEqual([null, 1]);
  await p.clt("stop");
});
