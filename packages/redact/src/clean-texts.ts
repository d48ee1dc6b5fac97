import { createHash } from "node:crypto";

const SLOTS = 2 ** 20;
/** A shorter text is searched sooner than it is hashed. */
const SHORTEST = 400;

/** Remembers, in fixed memory, texts in which the rules found nothing. It may forget one, which only costs time. */
export class CleanTexts {
  readonly #hashes = new BigUint64Array(SLOTS);

  #placeOf(text: string): [slot: number, hash: bigint] {
    const digest = createHash("sha256").update(text, "utf16le").digest();
    return [digest.readUInt32LE(8) % SLOTS, digest.readBigUInt64LE(0)];
  }

  add(text: string): void {
    if (text.length < SHORTEST) return;
    const [slot, hash] = this.#placeOf(text);
    this.#hashes[slot] = hash;
  }

  has(text: string): boolean {
    if (text.length < SHORTEST) return false;
    const [slot, hash] = this.#placeOf(text);
    return this.#hashes[slot] === hash;
  }
}
