/** What the console and the inspector both draw with. */
import { useEffect, useState } from "preact/hooks";

export const classes = (...names: (string | false | null | undefined)[]): string => names.filter(Boolean).join(" ");

/** The time, for countdowns. */
export function useNow(): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const ticking = setInterval(() => tick((count) => count + 1), 1_000);
    return () => clearInterval(ticking);
  }, []);
  return Date.now();
}
