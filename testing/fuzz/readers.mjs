// Feeds mutations of one seed to the built readers.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { convertFile, importSessions } from "../../packages/archive/dist/index.js";
import { fileInput, readConversations } from "../../packages/readers/dist/index.js";
import { resolveProfile } from "../../packages/store/dist/index.js";
import { damaged, randomFrom } from "../random.mjs";
import { attempt, ODD_VALUES, placesIn, tally, withHole } from "./mutations.mjs";

const [shape, folder, seed, runs] = process.argv.slice(2);
const random = randomFrom(`${seed} ${shape}`);
const { below, pick } = random;
const records = JSON.parse(readFileSync(join(folder, "seed"), "utf8"));

/** More than fit on the stack as arguments. */
const WIDE = 140_000;

const PLACES = placesIn(records);
const linesOf = (list) => `${list.map((record) => JSON.stringify(record)).join("\n")}\n`;

const replaced = (place, json) => linesOf(withHole(records, place)).replace('"HOLE"', () => json);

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
