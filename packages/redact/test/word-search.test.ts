import fc from "fast-check";
import { expect, it } from "vitest";
import { spellingsOf, WordSearch } from "../src/word-search.js";

it("spells out a pattern", () => {
  expect(spellingsOf(String.raw`a[bc]?|(?:x|y\.)\u0041`)).toEqual(["ab", "ac", "a", "xA", "y.A"]);
});

it.each(["a+", "a{2}", "\\w", "[a-z]", "[^a]", "a.", "(?=a)", "(?:a(?:b))"])("refuses the pattern %s", (pattern) => {
  expect(() => spellingsOf(pattern)).toThrow(/Cannot spell out/);
});

it("finds each word wherever a pattern that ignores case does, also inside another word", () => {
  const textOf = (minLength, maxLength) => fc.string({ unit: fc.constantFrom(..."abAσςΣ密"), minLength, maxLength });
  const property = fc.property(fc.array(textOf(1, 4), { maxLength: 6 }), textOf(0, 40), (words, text) => {
    const found = [];
    new WordSearch(words.map((word, number) => [word, number])).find(text, (...hit) => found.push(String(hit)));
    const expected = words.flatMap((word, number) =>
      [...text.matchAll(new RegExp(`(?=${word})`, "gi"))].map(({ index }) => `${number},${index}`),
    );
    expect(found.sort()).toEqual(expected.sort());
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
