/** Small things that several views use. */
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { classes, useNow } from "../../web/page/parts.ts";
import { duration } from "../../wording.ts";
import { attempt } from "./acts.ts";
import { Icon, type IconName } from "./icons.tsx";
import type { Reading } from "./read.ts";

export const when = (at: number): string =>
  new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export const Elapsed = ({ since }: { since: number }) => <span>{duration(useNow() - since)}</span>;

export function useMedia(query: string): boolean {
  const [matches, set] = useState(() => matchMedia(query).matches);
  useEffect(() => {
    const list = matchMedia(query);
    list.onchange = () => set(list.matches);
    return () => (list.onchange = null);
  }, [query]);
  return matches;
}

interface ActionProps {
  /** It takes no second press until this has settled, and a failure becomes a toast. */
  does: () => unknown;
  icon?: IconName;
  /** For a button that shows only its icon. */
  label?: string;
  tone?: "primary" | "danger" | "plain";
  /** The key that presses it. */
  shortcut?: string;
  disabled?: boolean;
  tabIndex?: number;
  children?: ComponentChildren;
}

export function Action({ does, icon, label, tone, shortcut, disabled, tabIndex, children }: ActionProps) {
  const [busy, setBusy] = useState(false);
  const press = () => {
    if (busy) return;
    setBusy(true);
    void attempt(does).then(() => setBusy(false));
  };
  return (
    <button
      type="button"
      class={classes(tone, !children && "square")}
      aria-label={label}
      aria-busy={busy}
      aria-keyshortcuts={shortcut}
      disabled={disabled}
      tabIndex={tabIndex}
      onClick={press}
    >
      {icon && <Icon name={busy ? "running" : icon} />}
      {children}
    </button>
  );
}

export const Empty = ({ icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren }) => (
  <div class="empty">
    <Icon name={icon} />
    <h2>{title}</h2>
    <p>{children}</p>
  </div>
);

export const Problem = ({ text }: { text: string | undefined }) =>
  text ? (
    <p class="notice bad" role="alert">
      {text}
    </p>
  ) : null;

/** What stands in for a reading that has failed, or has yet to come. */
export const Pending = ({ reading: { data, problem } }: { reading: Reading<unknown> }) =>
  problem ? <Problem text={problem.text} /> : data === undefined ? <p class="loading">Loading…</p> : null;

export const Tabs = ({ label, tabs }: { label: string; tabs: { title: string; href: string; current: boolean }[] }) => (
  <nav class="tabs" aria-label={label}>
    {tabs.map(({ title, href, current }) => (
      <a key={title} href={href} aria-current={current && "page"}>
        {title}
      </a>
    ))}
  </nav>
);

export const Crumbs = ({ links }: { links: { title: string; href: string }[] }) => (
  <nav class="crumbs" aria-label="Breadcrumb">
    {links.map(({ title, href }) => (
      <>
        <a href={href}>{title}</a>
        <Icon name="right" />
      </>
    ))}
  </nav>
);

interface ChoiceProps<T> {
  label: string;
  value: T;
  options: readonly (readonly [T, ComponentChildren])[];
  onPick: (value: T) => void;
}

export const Choice = <T,>({ label, value, options, onPick }: ChoiceProps<T>) => (
  <div class="choice" role="group" aria-label={label}>
    {options.map(([option, title]) => (
      <button type="button" aria-pressed={option === value} onClick={() => onPick(option)}>
        {title}
      </button>
    ))}
  </div>
);

/** Those without a value are left out. */
export const Facts = ({ facts }: { facts: [string, ComponentChildren][] }) => (
  <dl class="facts">
    {facts.map(([name, value]) =>
      value ? (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ) : null,
    )}
  </dl>
);
