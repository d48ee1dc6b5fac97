/** The ways in which programs write a secret. */

/** The characters that a text becomes in Base64 whatever stands around it, for each of its three alignments. */
export function base64Cores(text: string): string[] {
  const bytes = Buffer.from(text);
  return [0, 1, 2].flatMap((shift) => {
    const encoded = Buffer.concat([Buffer.alloc(shift), bytes]).toString("base64");
    const core = encoded.slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3));
    return [core, core.replaceAll("+", "-").replaceAll("/", "_")];
  });
}

/** A core's neighbours hold the first and last bits of the secret, so its mask takes this many of them along. */
const NEIGHBOURS = 32;

export function aroundCore(text: string, start: number, end: number): [start: number, end: number] {
  const before = /(?<!\\)[A-Za-z0-9+]*$/.exec(text.slice(Math.max(0, start - NEIGHBOURS), start))?.[0] ?? "";
  const after = /^[\w+/-]?[A-Za-z0-9+]*={0,2}/.exec(text.slice(end, end + NEIGHBOURS))?.[0] ?? "";
  return [start - before.length, end + after.length];
}

/** In a form, and in JSON once or twice over. Other escapes are undone in the text instead: see `decoded.ts`. */
export function escapedSpellings(text: string): string[] {
  const escaped = (inner: string): string => JSON.stringify(inner).slice(1, -1);
  const form = new URLSearchParams({ v: text }).toString().slice(2);
  return [form, text.replaceAll(" ", "+"), escaped(text), escaped(escaped(text))];
}

/** The text that a word of Base64 stands for, if it is text. */
export function fromBase64(word: string): string | undefined {
  const text = Buffer.from(word, "base64").toString();
  return /^[^\p{C}\ufffd]/u.test(text) && !/[^\P{C}\t\r\n]|\ufffd/u.test(text) ? text : undefined;
}
