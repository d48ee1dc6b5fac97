/** A word of Base64 whose text holds a secret, such as an encoded key or env file. */
import type { Finder, Finding } from "../finding.js";
import { fromBase64 } from "../spellings.js";
import { runsIn } from "./by-shape.js";

const BASE64 = /(?<![\w+/-])[A-Za-z0-9+/]{24}[\w+/-]*={0,2}/g;

export function encodedFinder(finders: Finder[]): Finder {
  return (text, found) => {
    for (const [from, to] of runsIn(text)) {
      if (to - from < 24) continue;
      for (const { 0: word, index } of text.slice(from, to).matchAll(BASE64)) {
        const inner = fromBase64(word);
        if (!inner) continue;
        const inside: Finding[] = [];
        for (const finder of finders) finder(inner, inside);
        const aliases = inside.map(({ start, end }) => inner.slice(start, end));
        if (inside[0])
          found.push({ start: from + index, end: from + index + word.length, kind: inside[0].kind, aliases });
      }
    }
  };
}
