// Age keys that follow from a phrase, so that no secret key stands in the repository.
import { createHash } from "node:crypto";

const ALPHABET = "qpzry9x8gf2tvdw0s3jn54khce6mua7l";
const GENERATOR = [0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3];

/** Bech32, as BIP 173 defines it. */
function bech32(prefix, bytes) {
  const bits = [...bytes].map((byte) => byte.toString(2).padStart(8, "0")).join("");
  const words = bits.match(/.{1,5}/g).map((group) => Number.parseInt(group.padEnd(5, "0"), 2));
  const codes = [...Buffer.from(prefix)];
  let sum = 1;
  for (const word of [...codes.map((c) => c >> 5), 0, ...codes.map((c) => c & 31), ...words, 0, 0, 0, 0, 0, 0]) {
    const top = sum >> 25;
    sum = GENERATOR.reduce(
      (next, term, bit) => ((top >> bit) & 1 ? next ^ term : next),
      ((sum & 0x1ffffff) << 5) ^ word,
    );
  }
  const checksum = [25, 20, 15, 10, 5, 0].map((shift) => ((sum ^ 1) >> shift) & 31);
  return `${prefix}1${[...words, ...checksum].map((word) => ALPHABET[word]).join("")}`;
}

/** The secret key whose 32 bytes are the SHA-256 of the phrase. */
export const identityOf = (phrase) =>
  bech32("age-secret-key-", createHash("sha256").update(phrase).digest()).toUpperCase();
