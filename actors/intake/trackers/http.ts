/** Requests to one service. Its key goes to that origin only, wherever a redirect or a link points. */
import { setTimeout as sleep } from "node:timers/promises";
import type * as z from "zod/mini";
import { Failure, messageOf } from "../../../runtime/errors.ts";
import { redactor } from "../../redact.ts";
import { oneLine } from "../neutral.ts";
import { routeTo, type Route } from "./proxy.ts";
import { parsed, textOf } from "./shape.ts";
import { RateLimited, type Reach } from "./tracker.ts";

const limits = { requestMs: 30_000, answerBytes: 32 << 20, redirects: 5, attempts: 4, pages: 1_000 } as const;

interface Service {
  url: string;
  /** The variable that holds its key, if it has one. */
  keyEnv: string | undefined;
  authorization(key: string): string;
  headers?: Record<string, string>;
}

interface Answer {
  status: number;
  headers: Headers;
  text: string;
}

function keyIn({ env }: Reach, name: string): string {
  const key = env[name]?.trim();
  if (!key) throw new Failure("environment", `${name} is not set.`, "Export it, with the key, and try again.");
  if (/^[!-~]+$/.test(key)) return key;
  throw new Failure("environment", `${name} holds a space or another character that no key has.`, "Export it afresh.");
}

/** How long the service asks to be left alone, or null if this is no rate limit. */
function pauseFor({ status, headers, text }: Answer, attempt: number): number | null {
  const after = headers.get("retry-after");
  const remaining = headers.get("x-ratelimit-remaining");
  // Jira Data Center sends "retry-after: 0" for as long as there are requests left.
  const isPutOff = after !== null && after !== "0";
  const isLimit = status === 429 || (status === 403 && (remaining === "0" || isPutOff || /rate limit/i.test(text)));
  if (!isLimit && !(status === 503 && isPutOff)) return null;
  // By the service's own clock, since ours may be off.
  const now = Date.parse(headers.get("date") ?? "") || Date.now();
  // With requests left, it is one of GitHub's secondary limits, of which the reset says nothing.
  const reset = (remaining ?? "0") === "0" ? headers.get("x-ratelimit-reset") : null;
  const until = (time: string) => (/^\d+$/.test(time) ? Number(time) * 1_000 : Date.parse(time)) - now;
  const asked = after !== null ? (/^\d+$/.test(after) ? Number(after) * 1_000 : until(after)) : until(reset ?? "");
  return Number.isNaN(asked) ? 60_000 * 2 ** (attempt - 1) : Math.min(Math.max(asked, 1_000), 86_400_000);
}

/** GitHub explains in `message` and `errors`, and Jira in `errorMessages` and `errors`. */
function explanationIn(text: string): string {
  try {
    const { message, errorMessages, errors } = JSON.parse(text) as Record<string, unknown>;
    const details = Object.values(Object(errors) as object).map((one: { message?: unknown }) => one.message ?? one);
    return [message, errorMessages, details]
      .flat()
      .filter((one) => typeof one === "string")
      .map((one) => one.replace(/\.$/, ""))
      .join(". ");
  } catch {
    return "";
  }
}

const rootOf = (error: unknown): unknown => (error instanceof Error && error.cause ? rootOf(error.cause) : error);

export class Http {
  private readonly base: URL;
  private route: Route | undefined;

  constructor(
    private readonly service: Service,
    private readonly reach: Reach,
  ) {
    this.base = new URL(service.url);
  }

  async get<Shape extends z.ZodMiniType>(shape: Shape, path: string) {
    return (await this.page(shape, path)).body;
  }

  /** `path` is below the service's address, or is a whole address that the service gave. */
  async page<Shape extends z.ZodMiniType>(shape: Shape, path: string) {
    const { headers, text } = await this.request("GET", path);
    const hint = `Check that ${this.service.url} is the address of its API.`;
    return { headers, body: parsed(shape, text, `The answer of ${this.base.host}`, hint) };
  }

  /** Never repeated here, since an answer that is lost does not say whether the write was made. */
  async write(method: "POST" | "PUT" | "PATCH", path: string, body: object): Promise<string> {
    return (await this.request(method, path, JSON.stringify(body))).text;
  }

  /** Follows `next` from `first`, and ends even if the service's pages go round in a circle. */
  async *paged<T>(first: string, read: (path: string) => Promise<{ items: T[]; next?: string }>): AsyncIterable<T[]> {
    const asked = new Set<string>();
    for (let path: string | undefined = first; path !== undefined;) {
      if (asked.has(path) || asked.add(path).size > limits.pages)
        throw new Failure("unreadable", `The pages of ${this.base.host} do not end.`, "Narrow the query.");
      const { items, next }: { items: T[]; next?: string } = await read(path);
      yield items;
      path = next;
    }
  }

  private async request(method: string, path: string, body?: string): Promise<Answer> {
    const { signal, patienceMs } = this.reach;
    const { host } = this.base;
    for (let attempt = 1; ; attempt++) {
      const mayRepeat = method === "GET" && patienceMs > 0 && attempt < limits.attempts;
      const answer = await this.follow(method, path, body).catch((error: unknown) => {
        if (mayRepeat && error instanceof Failure && error.code === "unreachable") return null;
        throw error;
      });
      if (answer && answer.status < 300) return answer;
      const pause = answer && pauseFor(answer, attempt);
      if (pause !== null && !(mayRepeat && pause <= patienceMs)) throw new RateLimited(host, Date.now() + pause);
      if (pause !== null) this.reach.warn(`${host} limits requests; waiting ${Math.ceil(pause / 1_000)} s.`);
      else if (answer && !(mayRepeat && answer.status >= 500)) throw this.failureOf(answer);
      await sleep(pause ?? 250 * 2 ** attempt, undefined, { signal }).catch(() => this.requireTime());
    }
  }

  private async follow(method: string, path: string, body?: string): Promise<Answer> {
    let url = path.startsWith("/") ? this.service.url + path : path;
    for (let hops = 0; hops <= limits.redirects; hops++) {
      const answer = await this.exchange(method, this.own(url), body);
      const location = answer.headers.get("location");
      if (answer.status < 300 || answer.status >= 400 || location === null) return answer;
      url = URL.canParse(location, url) ? new URL(location, url).href : location;
    }
    throw new Failure("unreadable", `${this.base.host} redirects without end.`, "Check the source's address.");
  }

  private own(address: string): URL {
    const url = URL.canParse(address) ? new URL(address) : null;
    if (url?.origin === this.base.origin) return url;
    const message = `${this.base.origin} points to ${oneLine(url?.origin ?? address, 100)}, where clt does not follow.`;
    throw new Failure("denied", message, "If the service has moved, give its new address.");
  }

  private async exchange(method: string, url: URL, body?: string): Promise<Answer> {
    const { service, reach } = this;
    const headers = {
      accept: "application/json",
      "user-agent": "clt",
      ...service.headers,
      ...(body !== undefined && { "content-type": "application/json" }),
      ...(service.keyEnv !== undefined && { authorization: service.authorization(keyIn(reach, service.keyEnv)) }),
    };
    const { fetch, proxyEnv } = (this.route ??= routeTo(url, reach.env));
    const timeout = AbortSignal.timeout(limits.requestMs);
    try {
      const signal = AbortSignal.any([reach.signal, timeout]);
      const response = await fetch(url, { method, headers, body, signal, redirect: "manual" });
      return {
        status: response.status,
        headers: response.headers,
        text: await textOf(response.body, limits.answerBytes),
      };
    } catch (error) {
      this.requireTime();
      const cause = timeout.aborted ? "it gave no answer" : messageOf(rootOf(error)).replace(/\.$/, "");
      const hint = proxyEnv
        ? `Check the address, the proxy in ${proxyEnv} and NO_PROXY.`
        : "Check the address and the network.";
      throw new Failure("unreachable", `${url.host} cannot be reached: ${cause}.`, hint);
    }
  }

  private requireTime(): void {
    if (this.reach.signal.aborted) throw new Failure("interrupted", `The wait for ${this.base.host} was cut short.`);
  }

  private failureOf({ status, headers, text }: Answer): Failure {
    const { keyEnv } = this.service;
    const said = oneLine(redactor({ KEY: keyEnv && this.reach.env[keyEnv]?.trim() })(explanationIn(text)), 300);
    const message = `${this.base.host} answered ${status}${said ? `: ${said.replace(/\.$/, "")}` : ""}.`;
    const key = keyEnv === undefined ? "If it needs a key, name its variable with --key-env." : null;
    if (headers.get("x-authentication-denied-reason")?.startsWith("CAPTCHA"))
      return new Failure("denied", message, "It has locked this login. Sign in with a browser and answer its CAPTCHA.");
    if (status === 401 || status === 403)
      return new Failure("denied", message, key ?? `Check that the key in ${keyEnv} is valid and may do this.`);
    if (status === 404) return new Failure("not-found", message, `Check the name. ${key ?? "The key may not see it."}`);
    if (status === 410) return new Failure("refused", message, "It was deleted or turned off there. Check the source.");
    if (status >= 500 || status === 408 || status === 409)
      return new Failure("unreachable", message, "Try again later.");
    return new Failure("refused", message, "Check the query and the source's options.");
  }
}
