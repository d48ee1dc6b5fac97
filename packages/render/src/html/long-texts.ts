import { randomUUID } from "node:crypto";
import { slicesOf } from "../slices.js";
import { painter } from "./terminal.js";

/** Marking up a text takes several copies of it. Past this length, that is done a slice at a time. */
const LONG = 1024 * 1024;

export const isLong = (text: string): boolean => text.length > LONG;

/** Long results wait here while their article is built around a stand-in, and then stream into its place. */
export class LongTexts {
  /** No conversation can know it. It has nothing to escape, and is long enough for a field to show it as a block. */
  readonly #mark = randomUUID().repeat(2);
  readonly #texts = new Map<string, string>();
  #count = 0;

  standIn(text: string): string {
    const key = String(this.#count++);
    this.#texts.set(key, text);
    return this.#mark + key + this.#mark;
  }

  *fillIn(html: string): Generator<string> {
    for (const [at, piece] of html.split(this.#mark).entries()) {
      if (at % 2 === 0) yield* slicesOf(piece);
      else {
        const paint = painter();
        for (const slice of slicesOf(this.#texts.get(piece) ?? "")) yield paint(slice);
        this.#texts.delete(piece);
      }
    }
  }
}
