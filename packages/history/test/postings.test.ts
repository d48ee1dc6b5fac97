import fc from "fast-check";
import { expect, it } from "vitest";
import { decodePostings, encodePostings, postingsOf, trigramsOf } from "../src/database/postings.js";

const RUNS = { seed: 21, numRuns: 100 };

it("lists for each trigram just the texts that have it", () => {
  const texts = fc.array(fc.string({ unit: fc.constantFrom(..."09az") }), { maxLength: 300, size: "max" });
  const check = (all) => {
    const expected = new Map();
    for (const [number, text] of all.entries()) {
      for (const part of new Set(Array.from({ length: text.length - 2 }, (_, at) => text.slice(at, at + 3))))
        expected.set(trigramsOf(part)[0], [...(expected.get(Number.parseInt(part, 36)) ?? []), number]);
    }
    expect(new Map([...postingsOf(all)].map(([trigram, bytes]) => [trigram, decodePostings(bytes)]))).toEqual(expected);
  };
  fc.assert(fc.property(texts, check), RUNS);
});

it("stores gaps of any size", () => {
  const numbers = fc.uniqueArray(fc.nat()).map((all) => all.sort((a, b) => a - b));
  fc.assert(
    fc.property(numbers, (all) => void expect(decodePostings(encodePostings(all))).toEqual(all)),
    RUNS,
  );
});
