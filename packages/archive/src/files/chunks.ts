import type { Chunk } from "@turnkeep/core/internal";

export type Chunks = AsyncIterable<Chunk> | Iterable<Chunk>;

const BATCH_BYTES = 512 * 1024;

/**
 * The chunks as bytes, with texts gathered into batches. It takes turns between two buffers, since new memory costs as
 * much as the encoding. So a caller must be done with a batch when it asks for the next but one.
 */
export async function* encoded(chunks: Chunks): AsyncGenerator<Uint8Array> {
  let [buffer, spare, length] = [Buffer.alloc(0), Buffer.alloc(0), 0];
  for await (const chunk of chunks) {
    const room = typeof chunk === "string" ? 3 * chunk.length : Number.POSITIVE_INFINITY;
    if (length > 0 && length + room > buffer.length) {
      yield buffer.subarray(0, length);
      [buffer, spare, length] = [spare, buffer, 0];
    }
    if (typeof chunk !== "string") yield chunk;
    else {
      if (room > buffer.length) buffer = Buffer.allocUnsafe(Math.max(room, BATCH_BYTES));
      length += buffer.write(chunk, length);
    }
  }
  yield buffer.subarray(0, length);
}
