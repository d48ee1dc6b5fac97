import type { Positions } from "./position.js";

/** What reading one log learns about the files around it, kept for the next. It serves one run, and then is stale. */
export class ReadCache {
  readonly #values = new Map<string, unknown>();

  constructor(readonly positions: Positions = new Map()) {}

  once<T>(key: string, make: () => T): T {
    if (!this.#values.has(key)) this.#values.set(key, make());
    return this.#values.get(key) as T;
  }
}
