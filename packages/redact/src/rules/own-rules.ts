/** The user's own words and patterns. */
import type { Finder } from "../finding.js";

/** An entry that cannot be used. `index` counts from 0; the entry itself may be a secret, so it is not quoted. */
export class BadPatternError extends Error {
  constructor(
    readonly index: number,
    options?: ErrorOptions,
  ) {
    super(`entry ${index + 1} is not a valid pattern (lookarounds and back-references are not available)`, options);
  }
}

const KIND = "custom";

function wordFinder(words: string[]): Finder {
  const sources = words
    .flatMap((word) => [word.normalize("NFC"), word.normalize("NFD")])
    .sort((a, b) => b.length - a.length)
    .map((word) => {
      const literal = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s{1,20}");
      // Inside other words, a very short one is mostly chance.
      return /^\w{1,3}$/.test(word) ? `(?<!\\p{L})${literal}(?!\\p{L})` : literal;
    });
  const pattern = new RegExp(sources.join("|"), "giu");
  return (text, found) => {
    for (const match of text.matchAll(pattern))
      found.push({ start: match.index, end: match.index + match[0].length, kind: KIND });
  };
}

/** RE2 never backtracks, so no pattern can stall a save. */
async function patternFinder(source: string, flags: string): Promise<Finder> {
  const { RE2JS } = await import("re2js");
  const modes = flags.replace(/[^is]/g, "");
  const pattern = RE2JS.compile(`(?m${modes})${source}`);
  return (text, found) => {
    for (const matcher = pattern.matcher(text); matcher.find(); ) {
      if (matcher.end() > matcher.start()) found.push({ start: matcher.start(), end: matcher.end(), kind: KIND });
    }
  };
}

/** `/…/flags` is a pattern. Anything else is a word, and a pattern as well if it reads as one: masking both is safe. */
export async function ownFinders(entries: string[], plainWords: string[]): Promise<Finder[]> {
  const finders: Finder[] = [];
  const words = plainWords.map((word) => word.trim()).filter(Boolean);
  for (const [index, entry] of entries.entries()) {
    const [, source, flags = ""] = /^\/(.+)\/([gimsu]*)$/s.exec(entry) ?? [];
    if (source === undefined && entry.trim()) words.push(entry.trim());
    if (source === undefined && !/\\[dwsb]|\[.+\]|\{\d|\.[*+]|\w\|\w/.test(entry)) continue;
    try {
      finders.push(await patternFinder(source ?? entry, flags));
    } catch (cause) {
      throw new BadPatternError(index, { cause });
    }
  }
  return words.length > 0 ? [wordFinder(words), ...finders] : finders;
}
