/**
 * The index holds each text folded into a-z and 0-9, which both databases cut into the same trigrams in any locale.
 * Wherever a phrase stands in a text, its fold stands in the text's. The reverse need not hold, so each hit is checked.
 * Changing the fold takes a migration that builds the index again.
 */

/** A shorter fold has no trigram to look up. */
export const SHORTEST_FOLD = 3;

const DIGITS = Buffer.from("0123456789abcdefghijklmnopqrstuvwxyz");
const SPACE = "q".charCodeAt(0);
/** Below this lie the alphabets, whose letters get one character each. Ideographs and symbols get two. */
const END_OF_ALPHABETS = 0x2000;

/** Spaces and punctuation become letters that are rare in words. */
const ASCII = Uint8Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code).toLowerCase();
  if (/\s/.test(character)) return SPACE;
  return (/[a-z0-9]/.test(character) ? character : "jz".charAt(code % 2)).charCodeAt(0);
});

/** Going through both cases joins ß with ss and ı with i. Marks go, since their order and spelling vary. */
const plain = (run: string): string =>
  run
    .normalize("NFD")
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replaceAll("ς", "σ")
    .replace(/\s/g, " ");

/** Most texts are folded in here, since a buffer for each would pile up until the next collection. */
const SCRATCH = Buffer.allocUnsafe(256 * 1024);

export function fold(given: string): string {
  const text = given.replace(/[^\0-\x7f]+/g, plain);
  const folded = text.length * 2 <= SCRATCH.length ? SCRATCH : Buffer.allocUnsafe(text.length * 2);
  let length = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code >= END_OF_ALPHABETS) folded[length++] = DIGITS[Math.floor(code / 36) % 36] as number;
    const character = (code < 128 ? ASCII[code] : DIGITS[code % 36]) as number;
    // A run of spaces is one, since a phrase may be wrapped and indented.
    if (character !== SPACE || folded[length - 1] !== SPACE) folded[length++] = character;
  }
  return folded.toString("latin1", 0, length);
}
