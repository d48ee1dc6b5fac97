/** For each trigram, the numbers of the texts that have it. The numbers ascend, and are stored as their gaps. */

/** A folded text has only a-z and 0-9. */
export const TRIGRAMS = 36 ** 3;

const DIGIT = Uint8Array.from({ length: 128 }, (_, code) => Number.parseInt(String.fromCharCode(code), 36));

function eachTrigram(text: string, visit: (trigram: number) => void): void {
  for (let [at, trigram] = [0, 0]; at < text.length; at++) {
    trigram = (trigram % 36 ** 2) * 36 + (DIGIT[text.charCodeAt(at)] as number);
    if (at >= 2) visit(trigram);
  }
}

export function trigramsOf(text: string): number[] {
  const trigrams = new Set<number>();
  eachTrigram(text, (trigram) => trigrams.add(trigram));
  return [...trigrams];
}

/** Seven bits a byte, with the top bit set where more follow. */
export function encodePostings(numbers: Iterable<number> & { length: number }): Buffer {
  const bytes = Buffer.allocUnsafe(numbers.length * 5);
  let [length, last] = [0, 0];
  for (const number of numbers) {
    let gap = number - last;
    for (; gap > 127; gap >>>= 7) bytes[length++] = gap | 128;
    bytes[length++] = gap;
    last = number;
  }
  return bytes.subarray(0, length);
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

/** Goes through the texts twice: to size each trigram's list, and to fill it. */
export function* postingsOf(texts: string[]): Generator<[trigram: number, postings: Buffer]> {
  const eachPosting = (visit: (trigram: number, number: number) => void): void => {
    const lastSeen = new Int32Array(TRIGRAMS).fill(-1);
    for (const [number, text] of texts.entries()) {
      eachTrigram(text, (trigram) => {
        if (lastSeen[trigram] !== number) visit(trigram, number);
        lastSeen[trigram] = number;
      });
    }
  };
  const sizes = new Int32Array(TRIGRAMS);
  eachPosting((trigram) => (sizes[trigram] as number)++);
  let total = 0;
  const ends = sizes.map((size) => {
    total += size;
    return total - size;
  });
  const all = new Int32Array(total);
  eachPosting((trigram, number) => {
    all[(ends[trigram] as number)++] = number;
  });
  for (const [trigram, size] of sizes.entries()) {
    const end = ends[trigram] as number;
    if (size > 0) yield [trigram, encodePostings(all.subarray(end - size, end))];
  }
}
