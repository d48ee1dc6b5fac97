import { type SaveSnapshot, type TranscriptEntry, trimEntry, trimsAnything } from "@turnkeep/core/internal";
import type { TranscriptOptions } from "./facts.js";
import { SLICE_LENGTH, slicesOf } from "./slices.js";

/** A transcript's entries as text, a chunk at a time, without what the options leave out. */
export async function* renderEntries(
  snapshot: SaveSnapshot,
  options: TranscriptOptions,
  render: (entry: TranscriptEntry) => string,
  finish: (chunk: string) => Iterable<string> = slicesOf,
): AsyncGenerator<string> {
  const isWhole = !trimsAnything(options);
  let chunk = "";
  for await (const page of snapshot.transcript()) {
    for (const entry of isWhole ? page : page.flatMap((whole) => trimEntry(whole, options))) {
      chunk += render(entry);
      if (chunk.length < SLICE_LENGTH) continue;
      yield* finish(chunk);
      chunk = "";
    }
  }
  yield* finish(chunk);
}
