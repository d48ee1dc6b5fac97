import { type SaveSnapshot, type TranscriptEntry, trimEntry, trimsAnything } from "@turnkeep/core/internal";
import type { TranscriptOptions } from "./facts.js";

/** V8 takes new memory from the system for each string that is much longer. */
const CHUNK_LENGTH = 32 * 1024;

/** A transcript's entries as text, a chunk at a time, without what the options leave out. */
export async function* renderEntries(
  snapshot: SaveSnapshot,
  options: TranscriptOptions,
  render: (entry: TranscriptEntry) => string,
): AsyncGenerator<string> {
  const isWhole = !trimsAnything(options);
  let chunk = "";
  for await (const page of snapshot.transcript()) {
    for (const entry of isWhole ? page : page.flatMap((whole) => trimEntry(whole, options))) {
      chunk += render(entry);
      if (chunk.length < CHUNK_LENGTH) continue;
      yield chunk;
      chunk = "";
    }
  }
  yield chunk;
}
