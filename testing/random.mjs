import { createHash } from "node:crypto";

/** Random choices that the seed alone decides. */
export function randomFrom(seed) {
  let count = 0;
  const fraction = () => createHash("sha1").update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
  const below = (limit) => Math.floor(fraction() * limit);
  return { fraction, below, pick: (items) => items[below(items.length)] };
}

/** Cut off, or with one byte changed or added, or with a stretch lost or repeated. */
export function damaged(bytes, { below, pick }) {
  const [at, other] = [below(bytes.length), below(bytes.length)];
  const [before, after] = [bytes.subarray(0, at), bytes.subarray(at)];
  return Buffer.concat(
    pick([
      [before],
      [before, Buffer.of(below(256)), after.subarray(1)],
      [before, Buffer.from(pick([...'{}[]",:\\\n'])), after],
      [before, bytes.subarray(other)],
    ]),
  );
}
