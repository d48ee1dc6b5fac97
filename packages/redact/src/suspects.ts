/** What looks random in a text that is already masked, for a person to look over. */
import { looksGenerated, looksRandom, SAMPLE } from "./rules/values.js";
import { searchable } from "./views.js";

/** A value, with some of its line on either side. */
export interface Sighting {
  value: string;
  before: string;
  after: string;
}

const CONTEXT = 40;

export function sightingAt(text: string, start: number, end: number): Sighting {
  const before = text.slice(Math.max(0, start - CONTEXT), start).replace(/^.*[\r\n]|^\p{Cs}/su, "");
  const after = text.slice(end, end + CONTEXT).replace(/[\r\n].*|\p{Cs}$/su, "");
  return { value: text.slice(start, end), before, after };
}

const WORD = /(?<!\\)[\w+!@#$%^&~-]{10,4096}={0,2}/g;
/** Commits, digests, UUIDs, and the ids that providers give to calls, messages and comments. */
const PLAIN_ID =
  /^[\da-f_-]+$|(?:^|[-_])(?:[\da-f]{40}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})|[-_][\da-f]{7,}$|^(?:toolu|srvtoolu|call|msg|req|resp|chatcmpl|sha\d+)[-_]|^[A-Z]{1,5}_k[gw]D/;

/** Names in code have short words and abbreviations, so this asks less than `isWordy` does. */
const hasWords = (word: string): boolean =>
  (word.match(/[A-Z]?[a-z]{2,}/g) ?? []).filter((part) => /[aeiou]/i.test(part) && part.length >= 3).join("").length >=
  0.7 * word.length;

export function suspectsIn(text: string): Sighting[] {
  const found: Sighting[] = [];
  for (const { 0: word, index } of searchable(text).matchAll(WORD)) {
    const sample = word.slice(0, SAMPLE);
    if ((looksRandom(sample) || looksGenerated(sample)) && !PLAIN_ID.test(sample) && !hasWords(sample))
      found.push(sightingAt(text, index, index + word.length));
  }
  return found;
}
