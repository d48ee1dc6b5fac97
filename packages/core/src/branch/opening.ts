/** The rows with which a branch opens: Hermes' partial copy of the parent. */
import { asNumber, asText } from "../json.js";
import { readingOf, Trait } from "../projection/outline.js";
import { readRowText } from "../projection/own-text.js";
import { fingerprint, writingOf } from "../projection/saying.js";
import type { Row } from "../rows.js";

/** Old releases stamp the copies as they write them, in one burst that starts with the branch. */
const FIRST_GAP = 2;
const GAP = 0.1;

/** A row of a branch or of its parent, as far as it takes to match the two. */
export interface Likeness {
  time: number;
  /** What the copy keeps of a row: its text, or else its calls, or else its summary. 0 if it shows nothing. */
  key: number;
  /** As in the outline. It differs from the original's where the copy has lost its calls. */
  says: number;
  summary: number | undefined;
  traits: number;
  entries: number;
  /** The text of a `user` row, which Hermes may have joined to others. */
  prompt: string | undefined;
}

export const isMessage = ({ traits }: Likeness): boolean => (traits & Trait.visible) !== 0;

export function likenessOf(row: Row): Likeness {
  const text = readRowText(row);
  const { says, summary, traits, entries } = readingOf(row, text);
  const writing = row.role === "tool" ? undefined : writingOf(row, text);
  const key = traits & Trait.visible ? (writing ? fingerprint(writing) : says) : (summary ?? 0);
  const prompt = row.role === "user" ? (text.body ?? asText(row.content))?.trim() : undefined;
  return { time: asNumber(row.timestamp) ?? Number.NaN, key, says, summary, traits, entries, prompt };
}

/** The first rows that may be copies, going by their times. With `until`, exactly those up to that time. */
export async function openingOf(
  pages: AsyncIterable<Row[]> | Iterable<Row[]>,
  startedAt: number,
  until?: number,
): Promise<Likeness[]> {
  const opening: Likeness[] = [];
  for await (const page of pages) {
    for (const row of page) {
      const time = asNumber(row.timestamp) ?? Number.NaN;
      const [first, last] = [opening[0], opening.at(-1)];
      const keepsTimes = first !== undefined && first.time < startedAt;
      const limit = until ?? (keepsTimes ? startedAt : last ? last.time + GAP : startedAt + FIRST_GAP);
      if (!(time <= limit)) return opening;
      opening.push(likenessOf(row));
    }
  }
  return opening;
}
