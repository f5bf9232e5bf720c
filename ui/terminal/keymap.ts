/** One table of keys drives input, the hints along the bottom and the searchable help. */
import { wordsIn } from "../search.ts";
import { clickable, fit, joined, style, widthOf, type Line } from "./line.ts";
import { wrap } from "./wrap.ts";

/** `Context` is what decides whether a key applies, and `Actor` what it acts on. */
export interface Binding<Context, Actor = Context> {
  /** As `Input` names them. */
  readonly keys: readonly string[];
  readonly help: string;
  /** How the help writes the keys, where listing them all would be long. */
  readonly label?: string;
  /** A word or two for the bottom row, shown while the binding applies. */
  readonly hint?: string | ((context: Context) => string | false);
  /** When false, the key falls to a later binding. */
  when?(context: Context): boolean;
  run(actor: Actor, key: string): unknown;
}

export interface Section<Context, Actor = Context> {
  readonly title: string;
  active(context: Context): boolean;
  readonly bindings: readonly Binding<Context, Actor>[];
}

/** Earlier sections win. */
export type Keymap<Context, Actor = Context> = readonly Section<Context, Actor>[];

const names: Record<string, string> = {
  " ": "Space",
  UP: "↑",
  DOWN: "↓",
  LEFT: "←",
  RIGHT: "→",
  ESCAPE: "Esc",
  PAGE_UP: "PgUp",
  PAGE_DOWN: "PgDn",
};

const arrows = new Set(["UP", "DOWN", "LEFT", "RIGHT"]);

export function labelOf(key: string): string {
  const word = (part: string): string => names[part] ?? part.charAt(0) + part.slice(1).toLowerCase();
  return names[key] ?? (key.length === 1 ? key : key.split("_").map(word).join("-"));
}

const applying = <C, A>(keymap: Keymap<C, A>, context: C): Binding<C, A>[] =>
  keymap.flatMap((section) =>
    section.active(context) ? section.bindings.filter((binding) => binding.when?.(context) ?? true) : [],
  );

export const bindingFor = <C, A>(keymap: Keymap<C, A>, context: C, key: string): Binding<C, A> | undefined =>
  applying(keymap, context).find(({ keys }) => keys.includes(key));

/** What a click on a hint carries. */
export interface KeyTarget {
  readonly key: string;
}

/** As many hints as fit. The last two, which should be the keys for leaving and for help, always show. */
export function hints<C, A>(keymap: Keymap<C, A>, context: C, width: number): Line {
  const taken = new Set<string>();
  const all = applying(keymap, context).flatMap(({ keys, hint }) => {
    const [key, other = ""] = keys.filter((each) => !taken.has(each));
    for (const each of keys) taken.add(each);
    const word = typeof hint === "function" ? hint(context) : hint;
    if (!key || !word) return [];
    const label = arrows.has(key) && arrows.has(other) ? labelOf(key) + labelOf(other) : labelOf(key);
    return clickable({ key } satisfies KeyTarget, [style.bold(label), " ", style.dim(word)]);
  });
  const last = joined(all.splice(-2), "  ");
  let room = width - widthOf(last);
  return joined([...all.filter((hint) => (room -= widthOf(hint) + 2) >= 0), last], "  ");
}

const keysWidth = 18;

/** The bindings that hold every word of `query`, under their headings. Those that apply now come first, the most general at the top. */
export function helpLines<C, A>(keymap: Keymap<C, A>, context: C, query: string, width: number): Line[] {
  const matches = wordsIn(query);
  const sections = keymap.toReversed().sort((a, b) => Number(b.active(context)) - Number(a.active(context)));
  const lines = sections.flatMap(({ title, bindings }) => {
    const rows = bindings.flatMap(({ keys, label = keys.map(labelOf).join(" "), help }) => {
      if (!matches(`${title} ${label} ${help}`)) return [];
      return wrap(help, width - keysWidth).map((row, at) => [fit(at === 0 && style.cyan(label), keysWidth), row]);
    });
    return rows.length > 0 ? ["", style.bold(title), ...rows] : [];
  });
  return lines.length > 0 ? lines.slice(1) : [style.dim("No key matches.")];
}
