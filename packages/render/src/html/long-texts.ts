import { SLICE_LENGTH, slicesOf } from "../slices.js";

/** Markup holds no control character, so this can stand only where it was put. */
const MARK = "\x01";

/**
 * Marking up a text takes several copies of it, and laying it out stalls a browser. So a long one waits here while its
 * article is built around a stand-in, and then streams into its place, in slices that are laid out when they are seen.
 */
export class LongTexts {
  readonly #waiting = new Map<string, { text: string; markUp: (slice: string) => string }>();
  #count = 0;

  markUp(text: string, markUp: (slice: string) => string): string {
    if (text.length <= 2 * SLICE_LENGTH) return markUp(text);
    const key = String(this.#count++);
    this.#waiting.set(key, { text, markUp });
    return MARK + key + MARK;
  }

  /** How many texts wait. Their stand-ins are short, so a chunk's length says nothing of them. */
  get size(): number {
    return this.#waiting.size;
  }

  *fillIn(html: string): Generator<string> {
    for (const [at, piece] of (this.size > 0 ? html.split(MARK) : [html]).entries()) {
      const long = at % 2 === 1 ? this.#waiting.get(piece) : undefined;
      if (!long) yield* slicesOf(piece);
      else {
        this.#waiting.delete(piece);
        for (const slice of slicesOf(long.text)) yield `<span class="slice">${long.markUp(slice)}</span>`;
      }
    }
  }
}
