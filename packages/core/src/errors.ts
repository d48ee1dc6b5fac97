import { oneLine } from "./text.js";

/** A failure that the user can act on. Its message is one line that names the cause and the way out. */
export class TurnkeepError extends Error {
  /**
   * `unreachable`: a store's server does not answer, so every other call would fail too.
   * `forgotten`: the user has erased the conversation from the history, which no longer takes it.
   */
  declare readonly code?: "unreachable" | "forgotten";

  constructor(message: string, options?: ErrorOptions & Pick<TurnkeepError, "code">) {
    // Messages quote ids, titles and paths, and end up in terminals.
    super(oneLine(message), options);
    this.name = new.target.name;
    if (options?.code) this.code = options.code;
  }
}

/** The request itself is wrong. */
export class UsageError extends TurnkeepError {}

/** A home, a profile or a setting cannot be used. */
export class ConfigError extends TurnkeepError {}

/** The database cannot be read or written. */
export class StoreError extends TurnkeepError {}

/** Another program holds a lock. The same call may succeed later. */
export class StoreBusyError extends StoreError {}

/** What the store holds is broken, so trying again will not help. */
export class StoreDamagedError extends StoreError {}

/** Nothing has ever been written to the store. Reading never creates one; `orEmpty` reads it as an empty one. */
export class StoreMissingError extends StoreError {
  constructor(
    message: string,
    /** The bare fact with no advice, for a caller that words its own: "There is no state.db in /home/ada/.hermes". */
    readonly fact = "The store has not been created",
  ) {
    super(message);
  }
}

/** The store has no way to mark a row as archived or undone. */
export class UnsupportedStateError extends StoreError {}

/** A file cannot be read or written. */
export class FileError extends TurnkeepError {}

/** Someone else changed a session, or is working on it. Nothing was written. */
export class ConflictError extends TurnkeepError {}

export class UnknownSessionError extends TurnkeepError {}

export class AmbiguousSessionError extends TurnkeepError {
  constructor(
    readonly reference: string,
    readonly matches: string[],
  ) {
    const named = matches.slice(0, 8).join(", ") + (matches.length > 8 ? " and more" : "");
    super(`'${reference}' matches several conversations: ${named}. Give more of the id.`);
  }
}

export function messageOf(error: unknown): string {
  return oneLine(error instanceof Error ? error.message : String(error));
}

/** The `code` of an error from Node or from a database driver. */
export function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}
