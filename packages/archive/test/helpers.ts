import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadSaveSnapshot } from "@turnkeep/core";
import { openStore, resolveProfile } from "@turnkeep/store";
import { linesOf } from "../../../testing/histories.js";
import { tempDir } from "../../../testing/homes.js";
import { importSessions, saveSession } from "../src/index.js";

export const at = (home) => resolveProfile({ home });
export const newHome = () => join(tempDir(), "new");
export const saved = async (home, format = "json", more = {}) =>
  (await saveSession(at(home), { format, target: tempDir(), ...more })).file;
export const savedText = async (...args) => readFileSync(await saved(...args), "utf8");
export const importInto = (home, source, more = {}) => importSessions(at(home), { sources: [source].flat(), ...more });
export const transcriptOf = (home, id) => loadSaveSnapshot(openStore(at(home)), { id }, linesOf);

export function fileOf(...records) {
  const path = join(tempDir(), "file.jsonl");
  writeFileSync(path, records.map((record) => JSON.stringify(record)).join("\n"));
  return path;
}

/** The rows of a snapshot, without what may differ between two databases. */
export function rowsIn(text) {
  const { ancestors = [], ...tip } = JSON.parse(text);
  const kept = ([name, value]) => name !== "id" && value !== null && !(name === "observed" && value === 0);
  return [...ancestors, tip].flatMap(({ messages }) =>
    messages.map((row) => Object.fromEntries(Object.entries(row).filter(kept))),
  );
}
