// Feeds mutations of one seed to the built readers. It prints each case's name first, so that a crash names its cause.
import { writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { convertFile, importSessions } from "../../packages/archive/dist/index.js";
import { TurnkeepError } from "../../packages/core/dist/index.js";
import { fileInput, readConversations } from "../../packages/readers/dist/index.js";
import { resolveProfile } from "../../packages/store/dist/index.js";
import { damaged, randomFrom } from "../random.mjs";
import { SEEDS } from "./seeds.mjs";

const [shape, folder, seed, runs] = process.argv.slice(2);
const random = randomFrom(`${seed} ${shape}`);
const { below, pick } = random;
const records = SEEDS[shape];

/** As JSON text, since some have no spelling as a value. */
const ODD_VALUES = [
  ...["null", "true", "0", "-1", "0.5", "1e308", "1e999", '""', '"s"', '"n1"', '"\\ud83d\\u0000"', '"constructor"'],
  ...["[]", "[null]", "{}", '{"$base64":"?"}', '{"$odd":"?"}', '{"__proto__":{"role":"user"}}'],
  // These throw when they are turned into text.
  ...['{"toString":0}', '[{"toString":0}]'],
  `${"[".repeat(110)}${"]".repeat(110)}`,
  `${"[".repeat(20_000)}${"]".repeat(20_000)}`,
];
/** More than fit on the stack as arguments. */
const WIDE = 140_000;

const placesIn = (value, path = []) =>
  Object.entries(typeof value === "object" ? (value ?? {}) : {}).flatMap(([key, inner]) => [
    { path: [...path, key], value: inner },
    ...placesIn(inner, [...path, key]),
  ]);
const PLACES = placesIn(records);
const linesOf = (list) => `${list.map((record) => JSON.stringify(record)).join("\n")}\n`;

function replaced({ path }, json) {
  const copy = JSON.parse(JSON.stringify(records));
  path.slice(0, -1).reduce((value, key) => value[key], copy)[path.at(-1)] = "HOLE";
  return linesOf(copy).replace('"HOLE"', () => json);
}

const path = join(folder, "s.jsonl");

async function read(bytes) {
  const input = { name: "input", path, text: () => Readable.from([bytes]) };
  for await (const _ of readConversations(typeof bytes === "string" ? input : fileInput(written(bytes))));
}

function written(bytes) {
  writeFileSync(path, bytes);
  return path;
}

/** What a reader lets through must not break what comes after it either. */
async function use(bytes) {
  const format = pick(["json", "md", "html"]);
  await convertFile(written(bytes), { format, redact: pick([true, false]), target: join(folder, "out"), force: true });
  const home = join(folder, `home${tally.read}`);
  await importSessions(resolveProfile({ home }), { sources: [path] });
}

const tally = { read: 0, refused: 0, faults: {} };

async function attempt(name, action, bytes) {
  writeSync(2, `${name}\n`);
  try {
    await action(bytes);
    tally.read++;
  } catch (error) {
    if (error instanceof TurnkeepError) tally.refused++;
    else tally.faults[String(error.stack).split("\n", 3).join()] ??= name;
  }
}

const whole = Buffer.from(linesOf(records));
// A seed that is refused would test nothing.
await use(whole);
await read(gzipSync(whole));

const nameOf = (place, json) => `${place.path.join(".")} = ${json.slice(0, 30)}`;
for (const place of PLACES) {
  for (const json of ODD_VALUES) await attempt(nameOf(place, json), read, replaced(place, json));
  if (!Array.isArray(place.value) || !["content", "summary"].includes(place.path.at(-1))) continue;
  const first = JSON.stringify(place.value[0], (_, value) => (Array.isArray(value) ? [] : value));
  const wide = Array.from({ length: WIDE }, (_, at) => first.replace('"hm"', `"${at}."`));
  await attempt(nameOf(place, "a wide list"), read, replaced(place, `[${wide}]`));
}
for (let run = 0; run < Number(runs); run++) {
  await attempt(`bytes ${run}`, read, damaged(whole, random));
  await attempt(`gzip ${run}`, read, damaged(gzipSync(whole), random));
  const shuffled = Array.from({ length: 1 + below(2 * records.length) }, () => pick(records));
  await attempt(`lines ${run}`, read, linesOf([records[0], ...shuffled]));
  if (run % 4 > 0) continue;
  const [place, json] = [pick(PLACES), pick(ODD_VALUES)];
  await attempt(`use ${nameOf(place, json)}`, use, replaced(place, json));
}
console.log(JSON.stringify(tally));
