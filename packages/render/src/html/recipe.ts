/**
 * Copy gives an answer as its Markdown. The page holds no second copy of it for that, which would swell the file and
 * outlive a word that somebody edits out. It holds a recipe: the marks, and which of its own text stands between them.
 */

/** A string is itself. A pair is the start and the length of a piece of the element's text, formulas left out. */
export type Recipe = (string | [start: number, length: number])[];

export function cook(recipe: Recipe, text: string): string {
  return recipe.map((item) => (typeof item === "string" ? item : text.slice(item[0], item[0] + item[1]))).join("");
}

/** The most that may lie between two pieces of text, such as a link's address or a formula. */
const MAX_GAP = 4200;

/** A search for a whole long text would spend more on preparing than on searching. */
function gapBefore(text: string, source: string, from: number): number {
  const gap = source.slice(from, from + MAX_GAP).indexOf(text.slice(0, 6));
  if (gap < 0 || source.slice(from + gap, from + gap + text.length) === text) return gap;
  return source.slice(from, from + MAX_GAP + text.length).indexOf(text);
}

/** `shown` is the element's text, in pieces. Whatever is not found in the source is spelled out, so a recipe is right even where it is not short. */
export function recipeOf(source: string, shown: string[]): Recipe {
  const recipe: Recipe = [];
  let last: [start: number, length: number] | undefined;
  let [done, start] = [0, 0];
  for (const text of shown) {
    if (text === "\n") {
      start++;
      continue;
    }
    // In a list or a quote, the lines of a piece do not follow each other in the source.
    for (const line of text.includes("\n") && gapBefore(text, source, done) < 0 ? text.split(/(?<=\n)/) : [text]) {
      const gap = line === "" ? -1 : gapBefore(line, source, done);
      if (gap === 0 && last && last[0] + last[1] === start) last[1] += line.length;
      else if (gap >= 0) {
        last = [start, line.length];
        if (gap > 0) recipe.push(source.slice(done, done + gap));
        recipe.push(last);
      }
      if (gap >= 0) done += gap + line.length;
      start += line.length;
    }
  }
  return done < source.length ? [...recipe, source.slice(done)] : recipe;
}
