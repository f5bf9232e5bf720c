import type { AccountRow } from "../../../actors/operations/accounts/auth.ts";
import type { CostReport, CostRow } from "../../../actors/operations/accounts/cost.ts";
import type { accountOperations } from "../../../actors/operations/accounts/index.ts";
import type { Catalog, ModelRow, ProviderRow } from "../../../actors/operations/accounts/models.ts";
import type { Discovery } from "../../../actors/operations/accounts/providers.ts";
import { counted, money, thousands } from "../../wording.ts";
import { style, type Text, type Views } from "../view.ts";
import { doctor } from "./doctor.ts";
import { table } from "./table.ts";

const { bold, dim, yellow } = style;

const accountCells = ({ agent, profile, role, login }: AccountRow) => [agent, profile ?? "-", role ?? "", login];

function costCells({ label, runs, tokens, dollars, atLeast, uncounted }: CostRow): string[] {
  const counts = (["input", "cached", "output"] as const).map((kind) =>
    tokens ? `${thousands(tokens[kind])}${uncounted > 0 ? "+" : ""}` : "unknown",
  );
  return [
    label,
    String(runs),
    ...counts,
    dollars !== null ? money(dollars) : atLeast > 0 ? `at least ${money(atLeast)}` : "unknown",
  ];
}

function costLines({ since, total, by, budgets }: CostReport): Text[] {
  const sections = Object.entries(by).map(([name, rows]) => [
    [name.toUpperCase(), "RUNS", "IN", "CACHED", "OUT", "COST"],
    ...rows.map(costCells),
  ]);
  // One table, so that the columns of all sections line up.
  const lines = table([...sections.flat(), costCells(total)], (column) => column > 0);
  const shown = sections.flatMap(({ length }) => [
    ...lines.splice(0, length).map((line, at) => (at === 0 ? dim(line) : line)),
    "",
  ]);
  const { uncounted, unpriced } = total;
  const limits = [
    [budgets.run, "a run"],
    [budgets.here, "a day in this project"],
    [budgets.everywhere, "a day in all"],
  ] as const;
  const budget = limits.flatMap(([amounts, per]) =>
    amounts.length > 0
      ? `${amounts.map((one) => (one.startsWith("$") ? one : `${one} tokens`)).join(" or ")} ${per}`
      : [],
  );
  return [
    ...(total.runs === 0
      ? [`No agent has used any tokens${since ? ` since ${since}` : " for it"}.`]
      : [...shown, bold(lines)]),
    uncounted > 0 && yellow(`The usage of ${counted(uncounted, "run")} is unknown: the agent kept no count.`),
    ...unpriced.map((model) => yellow(`${model} has no price. Give it one with \`clt models price\`.`)),
    dim(`${total.runs > 0 && since ? `Since ${since}, at API prices. ` : ""}Budget: ${budget.join("; ") || "none"}.`),
  ];
}

const priceText = (price: ModelRow["price"]): string =>
  price
    ? `$${price.input} in, ${price.cached === undefined ? "" : `$${price.cached} cached, `}$${price.output} out`
    : "unknown";

function providerLines(
  { id, name, url, key, keySet, enabled, models, hidden }: ProviderRow,
  defaults: Catalog["defaults"],
): Text[] {
  const rolesOf = (target: string) =>
    Object.entries(defaults).flatMap(([role, chosen]) => (chosen === target ? role : []));
  const rows = models.map(({ target, enabled, favourite, effort, price }) => [
    target,
    enabled ? "on" : "off",
    favourite ? "yes" : "",
    effort,
    rolesOf(target).join(", "),
    priceText(price),
  ]);
  return [
    [
      bold(name),
      dim(` ${id} · ${url ?? "through Codex's login"}`),
      key && [dim(` · ${key} `), keySet ? dim("is set") : yellow("is not set")],
      !enabled && yellow(" disabled"),
    ],
    ...(rows.length > 0 ? table([["MODEL", "USE", "FAV", "EFFORT", "DEFAULT", "PRICE A MILLION"], ...rows]) : []).map(
      (line) => ["  ", line],
    ),
    hidden > 0 && dim(`  ${counted(hidden, "disabled model")}: clt models list ${id}`),
    rows.length + hidden === 0 && dim(`  No models yet: clt models refresh ${id}`),
    "",
  ];
}

const catalogLines = ({ providers, presets, defaults, effort, fast }: Catalog): Text[] => [
  ...providers.flatMap((provider) => providerLines(provider, defaults)),
  `Here: ${defaults.project ?? defaults.user ?? "the agent's own model"}, effort ${effort}, fast ${fast === null ? "default" : fast ? "on" : "off"}.`,
  defaults.codex !== null && `Codex's own: ${defaults.codex}.`,
  presets.length > 0 && dim(`To add: clt models add ${presets.map(({ id }) => id).join(" | ")}`),
];

const discoveryLine = ({ provider, name, models, added, problem }: Discovery): Text =>
  problem !== null
    ? yellow(problem)
    : `${name} has ${counted(models ?? 0, "model")}${added > 0 ? `, ${added} new and disabled. See them with \`clt models list ${provider}\`.` : "."}`;

const enabling = {
  bare: true,
  lines: (changes: { target: string; enabled: boolean }[]) =>
    changes.map(({ target, enabled }) => `${enabled ? "Enabled" : "Disabled"} ${target}.`),
} as const;

const scopes = { user: "all your projects", project: "this project", codex: "Codex itself" };

export const views: Views<typeof accountOperations> = {
  doctor,
  "auth list": {
    bare: true,
    lines: (rows) => table([["AGENT", "PROFILE", "HERE", "LOGIN"], ...rows.map(accountCells)]),
  },
  "auth login": {
    bare: true,
    lines: ({ agent, profile, state, login }) => [
      state === "ready"
        ? `The profile ${profile} runs ${agent} with ${login}.`
        : [`The profile ${profile} is saved. `, yellow(login)],
      dim(`Use it with \`clt agent set profile ${profile}\`, or as a \`fallback\`.`),
    ],
  },
  "auth remove": {
    bare: true,
    lines: ({ name, stillNamedBy, cards }) => [
      `Removed the profile ${name}.`,
      stillNamedBy.length > 0 &&
        yellow(`It is still named in the settings of ${stillNamedBy.join(", ")}, whose tasks will wait for it.`),
      ...cards.map((card) => yellow(`${card} still names it, and cannot run until you edit that.`)),
    ],
  },
  cost: { bare: true, lines: costLines },
  "models list": { bare: true, lines: catalogLines },
  "models add": { bare: true, lines: (found) => [`Added ${found.name} as ${found.provider}.`, discoveryLine(found)] },
  "models refresh": {
    bare: true,
    lines: (all) => all.map(discoveryLine),
    exitCode: (all) => Number(all.some(({ problem }) => problem !== null)),
  },
  "models remove": {
    bare: true,
    lines: ({ name, unset }) => [
      `Removed ${name}.`,
      ...unset.map((where) => `The model chosen in ${where} was one of its, and is unset.`),
    ],
  },
  "models enable": enabling,
  "models disable": enabling,
  "models set": {
    bare: true,
    lines: ({ target, favourite, effort, codexConfig }) => [
      `${target}: effort ${effort}${favourite ? ", a favourite" : ""}.`,
      codexConfig !== null && `It is Codex's own default, so ${codexConfig} has that effort too.`,
    ],
  },
  "models default": {
    bare: true,
    lines: ({ target, scope, path }) => [
      `${target} is the model for ${scopes[scope]}.`,
      scope === "codex" && dim(`Changed ${path}; ${path}.clt.bak has it as it first was.`),
    ],
  },
  "models price": {
    bare: true,
    lines: ({ model, price }) => [
      price ? `${model}: ${priceText(price)}, for a million tokens (${price.source}).` : `${model} has no price.`,
    ],
  },
};
