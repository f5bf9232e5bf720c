/** A failure that a person can act on. Its message names the cause; `hint` names the next step. */
export class Failure extends Error {
  constructor(
    /** Stable, for programs. `usage` exits 2 and any other code exits 1. */
    readonly code: string,
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The cause, and the next step if one is known. */
export const explain = (error: unknown): string =>
  error instanceof Failure && error.hint ? `${error.message} ${error.hint}` : messageOf(error);

export const errnoOf = (error: unknown): string | undefined =>
  error instanceof Error && "errno" in error && "code" in error ? String(error.code) : undefined;

/** A failed system call, or a Failure, is the world's fault. Anything else is a bug of ours. */
export const isTrouble = (error: unknown): boolean => error instanceof Failure || errnoOf(error) !== undefined;

/** Null if the path is not there. Any other error is thrown: a failed read is not a deletion. */
export function unlessMissing<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return null;
    throw error;
  }
}
