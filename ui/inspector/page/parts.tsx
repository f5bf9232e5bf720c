/** Small things that several panes use. */
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Command, State } from "../state.ts";

/** How a pane changes what is shown. */
export interface Controls {
  change(change: (state: State) => State): void;
  do(command: Command): void;
}

/** For a pane that scrolls: whenever `key` changes, it brings the element that matches into sight. */
export function useInSight<E extends HTMLElement>(selector: string, key: unknown) {
  const pane = useRef<E>(null);
  useLayoutEffect(() => {
    pane.current?.querySelector(selector)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [selector, key]);
  return pane;
}

const icons = {
  first: "M3 3h2v10H3zM13 3v10L6 8z",
  back: "M10.6 2.6 12 4 8 8l4 4-1.4 1.4L5.2 8z",
  forward: "M5.4 2.6 4 4l4 4-4 4 1.4 1.4L10.8 8z",
  play: "M4.5 2.5v11L13.5 8z",
  pause: "M4 3h3v10H4zM9 3h3v10H9z",
};

export const Icon = ({ name }: { name: keyof typeof icons }) => (
  <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
    <path d={icons[name]} />
  </svg>
);
