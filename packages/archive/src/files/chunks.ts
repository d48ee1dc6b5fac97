import type { Chunk } from "@turnkeep/core/internal";

export type Chunks = AsyncIterable<Chunk> | Iterable<Chunk>;

const BATCH_BYTES = 512 * 1024;

const mostBytesOf = (chunk: Chunk): number => (typeof chunk === "string" ? 3 : 1) * chunk.length;

/**
 * Gathers chunks as bytes. It takes turns between two buffers, since new memory costs as much as the encoding. So a
 * caller must be done with a batch when it takes the next.
 */
export class Batches {
  /** The bytes since the last `take`. */
  length = 0;
  #buffer = Buffer.alloc(0);
  #spare = Buffer.alloc(0);

  /** If not, call `take` before `add`. */
  hasRoomFor(chunk: Chunk): boolean {
    return this.length === 0 || this.length + mostBytesOf(chunk) <= this.#buffer.length;
  }

  add(chunk: Chunk): void {
    const room = mostBytesOf(chunk);
    if (room > this.#buffer.length) this.#buffer = Buffer.allocUnsafe(Math.max(room, BATCH_BYTES));
    if (typeof chunk !== "string") this.#buffer.set(chunk, this.length);
    this.length += typeof chunk === "string" ? this.#buffer.write(chunk, this.length) : chunk.length;
  }

  take(): Uint8Array {
    const batch = this.#buffer.subarray(0, this.length);
    [this.#buffer, this.#spare, this.length] = [this.#spare, this.#buffer, 0];
    return batch;
  }
}
