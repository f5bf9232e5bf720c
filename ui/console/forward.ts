/**
 * Passes a request on to a run's port. Only the headers named here cross, either way: a tunnel's own cookies must not
 * reach the run, and the run must not set any, redirect, or widen a service worker's scope.
 */
import { request as ask, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import { pipeline, type Duplex } from "node:stream";
import { loopback } from "../../actors/console/binding.ts";
import type { Dial } from "../../actors/guardian/runners/remote/tunnel.ts";
import type { Refusal } from "../web/guard.ts";
import { refuse, refuseUpgrade } from "../web/listener.ts";

const answerMs = 10_000;

const upgrading = /^(connection|upgrade|sec-websocket-(key|version|protocol|extensions|accept))$/;
const asking = /^accept(-encoding|-language)?$/;
const answering = /^content-(type|length|encoding)$/;

const silent: Refusal = { status: 502, reason: "The run's display does not answer." };

interface Address {
  port: number;
  /** Connects to that port of a box, for a run that is in one. */
  dial: Dial | null;
  /** With its query. */
  path: string;
}

export interface Target extends Address {
  /** Where the browser has come, and the one page that may frame it. */
  site: URL;
  framer: URL;
}

const only = (names: RegExp, headers: IncomingHttpHeaders) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => names.test(name)));

function askRun({ port, dial, path }: Address, method = "GET", headers = {}) {
  const way = dial ? { createConnection: () => dial().setTimeout(answerMs) } : { agent: false };
  const asked = ask({ host: loopback, port, path, method, headers, ...way, timeout: answerMs });
  return asked.on("timeout", () => asked.destroy(new Error("timed out"))).end();
}

/** Null if nothing answers. */
export const statusAt = (address: Address): Promise<number | null> =>
  new Promise((resolve) => {
    askRun(address)
      .on("response", (answer) => resolve(answer.destroy().statusCode ?? null))
      .on("close", () => resolve(null))
      .on("error", () => resolve(null));
  });

/** Both viewers need inline scripts and workers. Neither needs any other origin. */
const confining = ({ site, framer }: Target) => ({
  "Content-Security-Policy": [
    `default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob: ${site.origin.replace(/^http/, "ws")}`,
    "form-action 'none'",
    `frame-ancestors ${framer.origin}`,
    "sandbox allow-scripts allow-same-origin allow-pointer-lock",
  ].join("; "),
  "Referrer-Policy": "no-referrer",
  "Cache-Control": "no-store",
});

export function forward(target: Target, request: IncomingMessage, response: ServerResponse): void {
  const asked = askRun(target, request.method, only(asking, request.headers));
  asked.on("response", (answer) => {
    const status = answer.statusCode ?? 0;
    if (status < 200 || status > 599) return void asked.destroy();
    response.writeHead(status, { ...only(answering, answer.headers), ...confining(target) });
    pipeline(answer, response, () => {});
  });
  asked.on("error", () => {}).on("close", () => response.headersSent || refuse(response, silent));
  response.on("close", () => asked.destroy());
}

export function forwardUpgrade(target: Target, request: IncomingMessage, browser: Duplex, head: Buffer): void {
  const asked = askRun(target, "GET", only(upgrading, request.headers));
  let isUpgraded = false;
  asked.on("upgrade", ({ headers }, run, runHead) => {
    isUpgraded = true;
    const lines = Object.entries(only(upgrading, headers)).map(([name, value]) => `${name}: ${String(value)}\r\n`);
    browser.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join("")}\r\n`);
    browser.write(runHead);
    run.setTimeout(0).setNoDelay().write(head);
    const end = () => [run, browser].forEach((side) => side.destroy());
    pipeline(run, browser, end);
    pipeline(browser, run, end);
  });
  asked.on("response", () => asked.destroy());
  asked.on("error", () => {}).on("close", () => isUpgraded || refuseUpgrade(browser, silent));
  browser.on("close", () => asked.destroy());
}
