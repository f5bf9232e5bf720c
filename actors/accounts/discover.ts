/** Asks a provider which models it has. */
import * as z from "zod/mini";
import { Failure, messageOf } from "../../runtime/errors.ts";
import { ask } from "../../runtime/programs.ts";
import type { Model, Provider } from "../config/catalog.ts";
import { parseLine } from "../guardian/agents/agent.ts";
import { builtIn } from "../guardian/agents/index.ts";
import { textOf } from "../intake/trackers/shape.ts";
import type { Env } from "../redact.ts";

const patienceMs = 10_000;
const bytesMax = 16 << 20;

export type Offer = Pick<Model, "id" | "price">;

/** OpenRouter's, in dollars for one token. */
const perToken = z.pipe(
  z.coerce.number().check(z.gte(0)),
  z.transform((dollars) => Number((dollars * 1e6).toPrecision(10))),
);
const pricing = z.object({ prompt: perToken, completion: perToken, input_cache_read: z.optional(perToken) });

const listing = z.object({
  // Ollama gives null until a model has been pulled.
  data: z.nullable(z.array(z.object({ id: z.string(), pricing: z.catch(z.nullable(pricing), null) }))),
});

const codexListing = z.object({ models: z.array(z.object({ slug: z.string(), visibility: z.string() })) });

export const isModelName = (id: string): boolean => /^[^\s\p{Cc}-][^\s\p{Cc}]{0,199}$/u.test(id);

/** Codex knows which of OpenAI's models it can drive, and needs no key to say. */
async function askCodex(env: Env): Promise<Offer[]> {
  const { stdout, stderr } = await ask([builtIn.codex.program(env), "debug", "models", "--bundled"], env);
  const models = parseLine(codexListing, stdout)?.models;
  if (!models)
    throw new Failure("discovery", `Codex did not list its models: ${stderr.trim()}.`, builtIn.codex.install);
  return models.flatMap(({ slug, visibility }) => (visibility === "list" ? { id: slug } : []));
}

export async function discover({ id, name, url, key }: Provider, env: Env): Promise<Offer[]> {
  if (url === null) return askCodex(env);
  const failure = (cause: string, hint: string) =>
    new Failure(
      "discovery",
      `${name} did not list its models at ${url}/models: ${cause}.`,
      `${hint} \`clt models enable ${id}:MODEL\` adds one by hand.`,
    );
  const secret = key && env[key]?.trim();
  // The error for a header that cannot be sent would quote it.
  if (secret && !/^[\x21-\x7e]+$/.test(secret))
    throw failure(`${key} holds characters that no key has`, "Set it again.");
  let response: Response;
  let text: string;
  try {
    const headers = secret ? { authorization: `Bearer ${secret}` } : undefined;
    response = await fetch(`${url}/models`, { headers, redirect: "manual", signal: AbortSignal.timeout(patienceMs) });
    text = await textOf(response.body as AsyncIterable<Uint8Array> | null, bytesMax);
  } catch (error) {
    throw failure(
      messageOf((error as Error).cause ?? error) || "the connection was refused",
      `Start it, then run \`clt models refresh ${id}\`.`,
    );
  }
  const { status } = response;
  if (status === 401 || status === 403)
    throw failure(
      `HTTP ${status}`,
      key ? `Check the key in ${key}${secret ? "" : ", which is not set"}.` : "Name its key's variable with --key.",
    );
  const found = response.ok ? parseLine(listing, text) : null;
  if (!found)
    throw failure(
      response.ok ? "its answer is not a list of models" : `HTTP ${status}`,
      "Check the URL, which often ends in /v1.",
    );
  const free = id === "ollama" || id === "lmstudio" ? { input: 0, output: 0 } : undefined;
  return (found.data ?? [])
    .filter((model) => isModelName(model.id))
    .map(({ id, pricing }) => ({
      id,
      // Ollama's cloud models are paid for.
      price: pricing
        ? { input: pricing.prompt, cached: pricing.input_cache_read, output: pricing.completion }
        : /cloud$/.test(id)
          ? undefined
          : free,
    }));
}
