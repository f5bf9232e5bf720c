import type { Card } from "./task.ts";

/** Returns, for any of `cards`, why its dependencies keep it waiting, or null. */
export declare function dependencyWaits(cards: readonly Card[]): (card: Card) => string | null;
