/** All that a run may ask of the board. `note` and `block` are about its own task. */
export type Message =
  | { kind: "add"; text: string; criteria: string[]; blocked?: string }
  | { kind: "note"; text: string }
  | { kind: "block"; text: string };
