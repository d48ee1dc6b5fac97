/** For each trigram, the numbers of the texts that have it. The numbers ascend, and are stored as their gaps. */

/** A folded text has only a-z and 0-9. */
export const TRIGRAMS = 36 ** 3;

const DIGIT = Uint8Array.from({ length: 128 }, (_, code) => Number.parseInt(String.fromCharCode(code), 36));

/** The trigram that ends with a character, from the one that ends before it. */
const nextTrigram = (trigram: number, code: number): number => (trigram % 36 ** 2) * 36 + (DIGIT[code] as number);

export function trigramsOf(text: string): number[] {
  const trigrams = new Set<number>();
  for (let [at, trigram] = [0, 0]; at < text.length; at++) {
    trigram = nextTrigram(trigram, text.charCodeAt(at));
    if (at >= 2) trigrams.add(trigram);
  }
  return [...trigrams];
}

/** Seven bits a byte, with the top bit set where more follow. Returns the end. */
function writeGap(bytes: Buffer, start: number, gap: number): number {
  let [at, rest] = [start, gap];
  for (; rest > 127; rest >>>= 7) bytes[at++] = rest | 128;
  bytes[at] = rest;
  return at + 1;
}

export function encodePostings(numbers: number[]): Buffer {
  const bytes = Buffer.allocUnsafe(numbers.length * 5);
  const end = numbers.reduce((start, number, at) => writeGap(bytes, start, number - (numbers[at - 1] ?? 0)), 0);
  return bytes.subarray(0, end);
}

export function decodePostings(bytes: Uint8Array): number[] {
  const numbers: number[] = [];
  let [last, shift] = [0, 0];
  for (const byte of bytes) {
    last += (byte & 127) << shift;
    shift = byte > 127 ? shift + 7 : 0;
    if (shift === 0) numbers.push(last);
  }
  return numbers;
}

/** The different trigrams of one text after the other, where those of each text end, and the bytes of each trigram's list. */
function surveyOf(texts: string[]): { found: Uint16Array; textEnds: number[]; sizes: Int32Array } {
  const found = new Uint16Array(texts.reduce((sum, text) => sum + text.length, 0));
  const [lastSeen, sizes] = [new Int32Array(TRIGRAMS).fill(-1), new Int32Array(TRIGRAMS)];
  let count = 0;
  const textEnds = texts.map((text, number) => {
    for (let at = 0, trigram = 0; at < text.length; at++) {
      trigram = nextTrigram(trigram, text.charCodeAt(at));
      const last = lastSeen[trigram] as number;
      if (at < 2 || last === number) continue;
      for (let gap = number - Math.max(last, 0) || 1; gap > 0; gap >>>= 7) (sizes[trigram] as number)++;
      lastSeen[trigram] = number;
      found[count++] = trigram;
    }
    return count;
  });
  return { found, textEnds, sizes };
}

/** All lists share one buffer, since a block has tens of thousands. */
export function postingsOf(texts: string[]): [trigram: number, postings: Buffer][] {
  const { found, textEnds, sizes } = surveyOf(texts);
  let total = 0;
  const starts = sizes.map((size) => {
    total += size;
    return total - size;
  });
  const [bytes, ends, lastSeen] = [Buffer.allocUnsafe(total), starts.slice(), new Int32Array(TRIGRAMS)];
  for (let at = 0, number = 0; number < texts.length; number++) {
    for (const end = textEnds[number] as number; at < end; at++) {
      const trigram = found[at] as number;
      ends[trigram] = writeGap(bytes, ends[trigram] as number, number - (lastSeen[trigram] as number));
      lastSeen[trigram] = number;
    }
  }
  const used = [...sizes.keys()].filter((trigram) => sizes[trigram]);
  return used.map((trigram) => [trigram, bytes.subarray(starts[trigram], ends[trigram])]);
}
