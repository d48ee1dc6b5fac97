/** One look through a text tells all rules whether, and where, they can apply. */
import { spellingsOf, WordSearch } from "../word-search.js";

/** Words without which a rule finds nothing. They are given as a pattern that `spellingsOf` takes, and match in any case. */
export class Cue {
  static readonly #all: Cue[] = [];
  static #search: WordSearch<Cue> | undefined;
  /** The rules ask about one text after the other, so only the places in the last one are kept. */
  static #text = "";
  static readonly #places = new Map<Cue, number[]>();

  constructor(private readonly words: string) {
    Cue.#all.push(this);
    [Cue.#search, Cue.#text] = [undefined, ""];
    Cue.#places.clear();
  }

  static #note(cue: Cue, start: number): void {
    const places = Cue.#places.get(cue);
    if (places) places.push(start);
    else Cue.#places.set(cue, [start]);
  }

  #placesIn(text: string): number[] | undefined {
    if (text !== Cue.#text) {
      Cue.#search ??= new WordSearch(
        Cue.#all.flatMap((cue) => spellingsOf(cue.words).map((word): [string, Cue] => [word, cue])),
      );
      if (Cue.#places.size > 0) Cue.#places.clear();
      Cue.#search.find(text, Cue.#note);
    }
    // Also for an equal text, since comparing a text with itself takes no time.
    Cue.#text = text;
    return Cue.#places.get(this);
  }

  isIn(text: string): boolean {
    return this.#placesIn(text) !== undefined;
  }

  /** The first match at or after `from` of a sticky pattern that starts with one of the words. No word may lie inside another. */
  nextMatch(pattern: RegExp, text: string, from: number): RegExpExecArray | undefined {
    const places = this.#placesIn(text) ?? [];
    let [low, high] = [0, places.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((places[middle] ?? 0) < from) low = middle + 1;
      else high = middle;
    }
    for (; low < places.length; low++) {
      pattern.lastIndex = places[low] ?? 0;
      const match = pattern.exec(text);
      if (match) return match;
    }
    return undefined;
  }
}
