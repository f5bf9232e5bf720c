/** The way to a service: direct, or through the proxy that the caller's environment names. */
import { createRequire } from "node:module";
import { Failure } from "../../../runtime/errors.ts";
import type { Env } from "../../redact.ts";
import type * as client from "./proxy-client.ts";

interface Request extends Pick<RequestInit, "method" | "signal" | "redirect"> {
  headers: Record<string, string>;
  body?: string;
}

/** What Node's, undici's and the DOM's types agree on. The type check of the pages reads this file too. */
type Fetched = Pick<Response, "status" | "headers"> & { body: AsyncIterable<Uint8Array> | null };

export type Fetch = (url: URL, request: Request) => Promise<Fetched>;

export interface Route {
  fetch: Fetch;
  /** The variable that names the proxy. Its value may hold a password. */
  proxyEnv?: string;
}

const variables = ["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"];

export function routeTo({ protocol }: URL, env: Env): Route {
  const proxyEnv = variables.find((name) => env[name]?.trim());
  // Plain HTTP is only for this machine, and would show a proxy the key.
  if (proxyEnv === undefined || protocol !== "https:") return { fetch };
  const given = env[proxyEnv]?.trim() ?? "";
  const proxy = given.includes("://") ? given : `http://${given}`;
  if (!URL.canParse(proxy) || !/^https?:/i.test(proxy))
    throw new Failure("environment", `${proxyEnv} is not an HTTP proxy's address.`, "Set it to http://HOST:PORT.");
  const { fetchThrough } = createRequire(__filename)("./proxy.js") as typeof client;
  return { fetch: fetchThrough(proxy, env.no_proxy || env.NO_PROXY || ""), proxyEnv };
}
