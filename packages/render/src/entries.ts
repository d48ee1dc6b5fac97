import { type SaveSnapshot, type TranscriptEntry, trimEntry } from "@turnkeep/core";
import type { TranscriptOptions } from "./facts.js";

/** The pages of a transcript, without what the options leave out. */
export async function* entriesOf(
  snapshot: SaveSnapshot,
  options: TranscriptOptions,
): AsyncGenerator<TranscriptEntry[]> {
  const isWhole = options.tools !== false && options.reasoning !== false && !options.only;
  for await (const page of snapshot.transcript())
    yield isWhole ? page : page.flatMap((entry) => trimEntry(entry, options));
}
