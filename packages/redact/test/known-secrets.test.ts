import fc from "fast-check";
import { expect, it } from "vitest";
import { KnownSecrets, SHORTEST_KNOWN } from "../src/known-secrets.js";

const unit = fc.constantFrom(..."ab-9水\u4061");
const secrets = fc.array(fc.string({ unit, minLength: SHORTEST_KNOWN, maxLength: 10 }), { minLength: 1, maxLength: 4 });
const filler = fc.string({ unit: fc.oneof(unit, fc.constantFrom(..."xyz ")) });

it("skips no place where a known text stands", () => {
  const texts = secrets.chain((all) => fc.tuple(fc.constant(all), fc.array(fc.oneof(filler, fc.constantFrom(...all)))));
  const property = fc.property(texts, ([all, pieces]) => {
    const [known, text, ends] = [new KnownSecrets(), pieces.join(""), []];
    for (const secret of all) known.add(secret, true);
    known.find(text, (_, end, __, isWhole) => isWhole && ends.push(end));
    const places = [...Array(text.length + 1).keys()];
    expect(ends).toEqual(places.filter((end) => all.some((secret) => text.endsWith(secret, end))));
  });
  fc.assert(property, { seed: 3, numRuns: 1000 });
});
