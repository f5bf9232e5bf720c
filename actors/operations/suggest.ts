import { closest, distance } from "fastest-levenshtein";

/** The candidate that `word` is probably a slip for. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  if (candidates.length === 0) return undefined;
  const best = closest(word, candidates);
  if (distance(word, best) <= Math.max(word.length > 3 ? 2 : 1, word.length / 4)) return best;
  return word.length > 2 ? candidates.find((candidate) => candidate.startsWith(word)) : undefined;
}
