import { createHash } from "node:crypto";

/** Random choices that the seed alone decides. */
export function randomFrom(seed) {
  let count = 0;
  const fraction = () => createHash("sha1").update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
  const below = (limit) => Math.floor(fraction() * limit);
  return { fraction, below, pick: (items) => items[below(items.length)] };
}
