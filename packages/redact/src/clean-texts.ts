import { createHash } from "node:crypto";

const SLOTS = 2 ** 20;
/** A shorter text is searched sooner than it is hashed. */
const SHORTEST = 400;

/** Remembers, in fixed memory, texts in which the rules found nothing. It may forget one, which only costs time. */
export class CleanTexts {
  readonly #hashes = new BigUint64Array(SLOTS);

  #placeOf(text: string): [slot: number, hash: bigint] {
    const digest = createHash("sha256").update(text, "utf16le").digest();
    return [digest.readUInt32LE(8) % SLOTS, digest.readBigUInt64LE(0) & ~1n];
  }

  /** The lowest bit of the hash notes whether the text also has a decoded reading. */
  add(text: string, isEncoded: boolean): void {
    if (text.length < SHORTEST) return;
    const [slot, hash] = this.#placeOf(text);
    this.#hashes[slot] = isEncoded ? hash | 1n : hash;
  }

  get(text: string): "plain" | "encoded" | undefined {
    if (text.length < SHORTEST) return undefined;
    const [slot, hash] = this.#placeOf(text);
    const stored = this.#hashes[slot];
    return stored === hash ? "plain" : stored === (hash | 1n) ? "encoded" : undefined;
  }
}
