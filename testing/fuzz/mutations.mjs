// What the fuzzers share. Each prints a case's name first, so that a crash names its cause.
import { writeSync } from "node:fs";
import { TurnkeepError } from "../../packages/core/dist/index.js";

/** As JSON text, since some have no spelling as a value. */
export const ODD_VALUES = [
  ...["null", "true", "0", "-1", "0.5", "1e308", "1e999", '""', '"s"', '"n1"', '"\\ud83d\\u0000"', '"constructor"'],
  ...["[]", "[null]", "{}", '{"$base64":"?"}', '{"$odd":"?"}', '{"__proto__":{"role":"user"}}'],
  // These throw when they are turned into text.
  ...['{"toString":0}', '[{"toString":0}]'],
  `${"[".repeat(110)}${"]".repeat(110)}`,
  `${"[".repeat(20_000)}${"]".repeat(20_000)}`,
];

export const placesIn = (value, path = []) =>
  Object.entries(typeof value === "object" ? (value ?? {}) : {}).flatMap(([key, inner]) => [
    { path: [...path, key], value: inner },
    ...placesIn(inner, [...path, key]),
  ]);

/** A copy of a value, with "HOLE" at one of its places. */
export function withHole(value, { path }) {
  const copy = JSON.parse(JSON.stringify(value));
  path.slice(0, -1).reduce((inner, key) => inner[key], copy)[path.at(-1)] = "HOLE";
  return copy;
}

export const tally = { read: 0, refused: 0, faults: {} };

export async function attempt(name, action, bytes) {
  writeSync(2, `${name}\n`);
  try {
    await action(bytes);
    tally.read++;
  } catch (error) {
    if (error instanceof TurnkeepError) tally.refused++;
    else tally.faults[String(error.stack).split("\n", 3).join()] ??= name;
  }
}
