// Mutates one cell at a time of an agent's database, and syncs the result into a history.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { syncHistory } from "../../packages/collect/dist/index.js";
import { FileError } from "../../packages/core/dist/index.js";
import { listHistory, openHistory, searchHistory } from "../../packages/history/dist/index.js";
import { damaged, randomFrom } from "../random.mjs";
import { attempt, ODD_VALUES, placesIn, tally, withHole } from "./mutations.mjs";

const [path, userHome, seed, runs] = process.argv.slice(2);
const random = randomFrom(seed);
const { pick } = random;
const sound = readFileSync(path);

function change(use) {
  writeFileSync(path, sound);
  const db = new Database(path);
  db.pragma("synchronous = OFF");
  try {
    return use(db);
  } finally {
    db.close();
  }
}

const CELLS = change((db) =>
  db
    .prepare("SELECT name FROM sqlite_master WHERE type = 'table'")
    .pluck()
    .all()
    .flatMap((table) =>
      db
        .prepare(`SELECT rowid AS at, * FROM ${table}`)
        .all()
        .flatMap(({ at, ...row }) => Object.entries(row).map(([column, value]) => ({ table, at, column, value }))),
    ),
);
const JSON_CELLS = CELLS.filter(({ value }) => typeof value === "string" && /^\{./.test(value));

const set = ({ table, at, column }, value) =>
  change((db) => db.prepare(`UPDATE OR IGNORE ${table} SET ${column} = ? WHERE rowid = ?`).run(value, at));

let history = null;

async function sync() {
  const options = { machine: "fuzz", userHome, env: {}, exclusions: { agents: [], folders: [] } };
  const failed = (await syncHistory(history, options)).sources.flatMap((source) => source.failed);
  await history.read((reader) => listHistory(reader).then(() => searchHistory(reader, "again")));
  const reasons = failed.map(({ reason }) => reason).join();
  if (reasons) throw new (reasons.includes("Unexpected failure") ? Error : FileError)(reasons);
}

for (let run = 0; run < Number(runs); run++) {
  // Mutations leave parted copies behind, and each costs the next sync a comparison.
  if (run % 4 === 0) {
    await history?.close();
    history = await openHistory(join(userHome, `history${run}`));
  }
  const [cell, document, json] = [pick(CELLS), pick(JSON_CELLS), pick(ODD_VALUES)];
  set(
    cell,
    pick([null, -1, 0.5, "", json, Buffer.from(json), cell.value && damaged(Buffer.from(String(cell.value)), random)]),
  );
  await attempt(`${run}: ${cell.table}.${cell.column}`, sync);

  const place = pick(placesIn(JSON.parse(document.value)));
  set(
    document,
    JSON.stringify(withHole(JSON.parse(document.value), place)).replace('"HOLE"', () => json),
  );
  await attempt(`${run}: ${document.table}.${document.column}.${place.path.join(".")} = ${json.slice(0, 30)}`, sync);

  writeFileSync(path, damaged(sound, random));
  await attempt(`${run}: bytes`, sync);
}
await history.close();
console.log(JSON.stringify(tally));
