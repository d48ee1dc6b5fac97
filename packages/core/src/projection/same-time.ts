/**
 * Copies that Hermes recorded as such: they say what an earlier row says, at exactly its time.
 * From Hermes 0.20 on, and in our own databases, these are nearly all the copies there are.
 */
import { NONE, type Outline, type Span, Trait } from "./outline.js";

/** The newest row for each saying and time. A `Map` of a million keys would take ten times the memory. */
class NewestRows {
  readonly #slots: Int32Array;
  readonly #scratch = new Float64Array(2);
  readonly #words = new Int32Array(this.#scratch.buffer);

  constructor(
    private readonly outline: Outline,
    private readonly repeats: Map<number, number>,
  ) {
    this.#slots = new Int32Array(2 ** Math.ceil(Math.log2(outline.length * 1.5 + 2))).fill(NONE);
  }

  /** Records a row and returns the one that it replaces. */
  swap(row: number): number {
    const { outline, repeats } = this;
    const repeat = repeats.get(row);
    this.#scratch[0] = outline.says(row);
    this.#scratch[1] = outline.time(row);
    let hash = repeat ?? 0;
    for (const word of this.#words) hash = Math.imul(hash ^ word ^ (hash >>> 15), 0x2c1b3c6d);
    for (let probe = hash ^ (hash >>> 16); ; probe++) {
      const slot = probe & (this.#slots.length - 1);
      const held = this.#slots[slot] ?? NONE;
      const isSame = outline.says(held) === outline.says(row) && outline.time(held) === outline.time(row);
      if (held === NONE || (isSame && repeats.get(held) === repeat)) {
        this.#slots[slot] = row;
        return held;
      }
    }
  }
}

/**
 * Some writers stamp a whole turn with one time, and some providers give each call the same id. The calls of such a
 * turn all look alike, so number them: the second can only be copied by another second. Returns row → number.
 */
function numberRepeatedCalls(outline: Outline): Map<number, number> {
  const repeats = new Map<number, number>();
  const seen = new Map<number, number>();
  for (const { start, end } of outline.spans) {
    for (let row = start; row < end; row++) {
      const isSameTurn =
        row > start &&
        outline.time(row) === outline.time(row - 1) &&
        outline.has(row, Trait.live) === outline.has(row - 1, Trait.live) &&
        outline.has(row, Trait.undone) === outline.has(row - 1, Trait.undone) &&
        !outline.summaries.has(row) &&
        (outline.has(row, Trait.result) || (outline.has(row, Trait.call) && outline.has(row - 1, Trait.result)));
      if (!isSameTurn && seen.size > 0) seen.clear();
      if (!outline.has(row, Trait.toolUse) || (!isSameTurn && outline.time(row + 1) !== outline.time(row))) continue;
      const before = seen.get(outline.says(row)) ?? 0;
      if (before > 0) repeats.set(row, before);
      seen.set(outline.says(row), before + 1);
    }
  }
  return repeats;
}

/** The model sees both rows, so the user really said it twice. A branch, though, is written from all its parent's rows. */
function shareContext(outline: Outline, span: Span, earlier: number, row: number): boolean {
  return !span.isBranch && earlier >= span.start && outline.has(earlier, Trait.live) && outline.has(row, Trait.live);
}

/**
 * Hermes joins a prompt to the task list before it, and the joined row gets the list's time. Its answer gives it
 * away: if that is a copy, the prompt copies what stood before the answer's original.
 */
function linkJoinedPrompts(outline: Outline, copied: Int32Array): void {
  for (let row = 0; row < outline.length; row++) {
    if (!outline.has(row, Trait.taskList) || outline.has(row, Trait.unplaced) || copied[row] !== NONE) continue;
    const answer = copied[outline.neighbour(row, 1)] ?? NONE;
    const prompt = answer === NONE ? NONE : outline.neighbour(answer, -1);
    if (prompt < row && outline.says(prompt) === outline.says(row)) copied[row] = prompt;
  }
}

/** For each row, the earlier row that it copies, or `NONE`. */
export function findSameTimeCopies(outline: Outline): Int32Array {
  const copied = new Int32Array(outline.length).fill(NONE);
  const newest = new NewestRows(outline, numberRepeatedCalls(outline));
  for (const span of outline.spans) {
    for (let row = span.start; row < span.end; row++) {
      if (outline.says(row) === 0 || Number.isNaN(outline.time(row))) continue;
      const earlier = newest.swap(row);
      if (!shareContext(outline, span, earlier, row)) copied[row] = earlier;
    }
  }
  linkJoinedPrompts(outline, copied);
  return copied;
}
