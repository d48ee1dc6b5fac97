// Synthetic logs as files, and short ways to say what a reader made of them.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileInput } from "../packages/readers/src/index.js";
import { tempDir } from "./homes.js";
import { readAll } from "./reading.js";

export function fileAt(path, data) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, data);
  return path;
}

/** A zstd frame whose blocks are stored as they are. */
export function zstdOf(text) {
  const [bytes, size] = [Buffer.from(text), 700];
  const parts = [Buffer.from("28b52ffd0058", "hex")];
  for (let at = 0; at < bytes.length; at += size) {
    const [header, block] = [Buffer.alloc(3), bytes.subarray(at, at + size)];
    header.writeUIntLE(block.length * 8 + Number(at + size >= bytes.length), 0, 3);
    parts.push(header, block);
  }
  return Buffer.concat(parts);
}

/** Writes a log where Codex would, in the home `root`. `suffix` goes between the thread's id and the extension. */
export function rolloutIn(root, log, { suffix = "", folder = "sessions/2026/01/01", isPacked = false } = {}) {
  const path = join(root, folder, `rollout-2026-01-01T00-00-00-${log.records[0].payload.id}${suffix}.jsonl`);
  const text = log.lines.join("");
  return isPacked ? fileAt(`${path}.zst`, zstdOf(text)) : fileAt(path, text);
}

const stateOf = ({ active, compacted }) => (active ? "live" : compacted ? "archived" : "undone");

/** The one conversation of a log or a path, with its warnings, and its rows as "state kind content" under `said`. */
export async function sessionOf(source) {
  const path = typeof source === "string" ? source : fileAt(join(tempDir(), "log.jsonl"), source.lines.join(""));
  const { sessions, warnings } = await readAll(fileInput(path));
  const said = sessions[0].messages.map((row) => `${stateOf(row)} ${row.display_kind ?? row.role} ${row.content}`);
  return { ...sessions[0], warnings, said };
}
