/** Where work comes from. A person's saved sources are in the state folder, out of any repository's reach. */
import { Failure } from "../../runtime/errors.ts";
import { readJson, writeJson } from "../../runtime/files.ts";
import { nearest } from "../operations/suggest.ts";
import type { Env } from "../redact.ts";
import { projectPath } from "../state/paths.ts";

/** In the order in which they are sent. */
export const deeds = ["claim", "comment", "close"] as const;
export type Deed = (typeof deeds)[number];

interface Remote {
  url: string;
  /** The name of the variable that holds the key. */
  keyEnv?: string;
}

export type Origin =
  | ({ kind: "github"; repository: string } & Remote)
  | ({ kind: "jira"; dataCenter: boolean; user?: string; criteriaField?: string; transition?: string } & Remote)
  | { kind: "beads" }
  | { kind: "command"; command: string; writeWith?: string };

export type Source = Origin & {
  name: string;
  query?: string;
  limit?: number;
  trusted?: boolean;
  /** Since when each is wanted. Nothing is sent about what happened earlier. */
  writeBack?: Partial<Record<Deed, number>>;
};

export type SourceOf<Kind extends Source["kind"]> = Extract<Source, { kind: Kind }>;

/** Of one import. */
export const itemLimits = { usual: 1_000, most: 10_000 } as const;

export const githubApi = "https://api.github.com";

/** What comes before an item's id in a card's `source`. */
export function prefixOf(source: Source): string {
  switch (source.kind) {
    case "github":
      return `github:${source.url === githubApi ? "" : `${new URL(source.url).host}/`}${source.repository}#`;
    case "jira":
      return `jira:${source.url.replace(/^\w+:\/\//, "")}/`;
    case "beads":
      return "beads:";
    case "command":
      return `command:${source.name}/`;
  }
}

const idShapes = {
  github: /^[1-9]\d{0,9}$/,
  jira: /^[A-Z][A-Z0-9_]{0,60}-\d{1,10}$/,
  beads: /^\w[\w.-]{0,80}-[\w.]{1,40}$/,
  command: /^[\p{L}\p{N}][^\p{C}\p{Z}]{0,199}$/u,
};

/** Only such an id is ever put in an address or an argument. */
export const isIdOf = ({ kind }: Pick<Source, "kind">, id: string): boolean => idShapes[kind].test(id);

/** The environment in which a source's key is masked, whatever its variable is called. */
export const withKeyOf = (source: Source, env: Env): Env => ({
  ...env,
  CLT_SOURCE_KEY: "keyEnv" in source && source.keyEnv ? env[source.keyEnv] : undefined,
});

const sourcesPath = (root: string): string => projectPath(root, "intake", "sources.json");

export const readSources = (root: string): Source[] => readJson<Source[]>(sourcesPath(root)) ?? [];

/** Call it under the settings lock. */
export const writeSources = (root: string, sources: readonly Source[]): void => writeJson(sourcesPath(root), sources);

export function sourceNamed(root: string, name: string): Source {
  const sources = readSources(root);
  const found = sources.find((source) => source.name === name);
  if (found) return found;
  const guess = nearest(
    name,
    sources.map((source) => source.name),
  );
  const hint = guess ? `Did you mean ${guess}?` : "Save one with, say: clt import github OWNER/REPO --save";
  throw new Failure("not-found", `This project has no saved source '${name}'.`, hint);
}
