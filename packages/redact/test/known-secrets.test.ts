import fc from "fast-check";
import { expect, it } from "vitest";
import { KnownSecrets, SHORTEST_KNOWN } from "../src/known-secrets.js";

const unit = fc.constantFrom(..."ab-9水\u4061");
const secrets = fc.array(fc.string({ unit, minLength: SHORTEST_KNOWN, maxLength: 10 }), { minLength: 1, maxLength: 4 });
const filler = fc.string({ unit: fc.oneof(unit, fc.constantFrom(..."xyz ")) });

it("skips no place where a known text stands", () => {
  const texts = secrets.chain((all) => fc.tuple(fc.constant(all), fc.array(fc.oneof(filler, fc.constantFrom(...all)))));
  const property = fc.property(texts, ([all, pieces]) => {
    const [known, text, starts] = [new KnownSecrets(), pieces.join(""), []];
    for (const secret of all) known.add(secret, true);
    known.find(text, (start, end, _, isWhole) => isWhole && starts.push([start, end - start]));
    const longestAt = (at) =>
      Math.max(0, ...all.filter((each) => text.startsWith(each, at)).map(({ length }) => length));
    const places = [...Array(text.length).keys()].map((at) => [at, longestAt(at)]);
    expect(starts).toEqual(places.filter(([, length]) => length > 0));
  });
  fc.assert(property, { seed: 3, numRuns: 1000 });
});
