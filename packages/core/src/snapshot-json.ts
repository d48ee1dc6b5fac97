/** The canonical snapshot as text. docs/snapshot-format.md describes it. */
import { randomUUID } from "node:crypto";
import type { JsonObject } from "./json.js";
import { FROM_MEMORY_WARNING } from "./marks.js";
import type { SaveSnapshot } from "./snapshot.js";
import { CONTENT_JSON, type EncodedRow } from "./store.js";

/** Text, or whole characters of UTF-8. */
export type Chunk = string | Uint8Array;

export const FORMAT_VERSION = 2;

/** The keys of a session object that are not columns of the session. */
const ENVELOPE_KEYS: readonly string[] = ["turnkeep", "ancestors", "inherited", "messages"];

function headOf(snapshot: SaveSnapshot, index: number, withNotes: boolean): JsonObject {
  const { notes } = snapshot;
  const columns = Object.entries(snapshot.sessions[index] ?? {}).filter(([key]) => !ENVELOPE_KEYS.includes(key));
  const turnkeep = { version: FORMAT_VERSION, ...notes, warning: notes.from_memory && FROM_MEMORY_WARNING };
  return { ...Object.fromEntries(columns), ...(withNotes && { turnkeep }) };
}

/** `newline` is what breaks and indents a line at this depth; empty for JSONL. */
function openSession(head: JsonObject, newline: string): string {
  const colon = newline ? ": " : ":";
  const members = Object.entries(head).flatMap(([key, value]) =>
    value === undefined ? [] : [`${newline}${JSON.stringify(key)}${colon}${JSON.stringify(value)},`],
  );
  return `{${members.join("")}`;
}

/** Stands where a row's encoded content goes. No stored text can know it. */
const GAP = `\0${randomUUID()}`;
const GAP_JSON = JSON.stringify(GAP);

/** A page of rows as UTF-8, each after `lead`, and all but the session's first after a comma. */
function encodePage(rows: EncodedRow[], lead: string, isFirst: boolean): Uint8Array {
  const pieces: (string | Uint8Array)[] = [];
  let [text, room] = ["", 0];
  for (const row of rows) {
    const content = row[CONTENT_JSON];
    if (content) row.content = GAP;
    const json = JSON.stringify(row);
    text += (isFirst && row === rows[0] ? "" : ",") + lead;
    room += 3 * (json.length + lead.length + 1) + (content?.length ?? 0);
    if (content) {
      const gap = json.indexOf(GAP_JSON);
      pieces.push(text + json.slice(0, gap), content);
      text = json.slice(gap + GAP_JSON.length);
    } else text += json;
  }
  const bytes = Buffer.allocUnsafe(room);
  let length = 0;
  for (const piece of [...pieces, text]) {
    if (typeof piece !== "string") bytes.set(piece, length);
    length += typeof piece === "string" ? bytes.write(piece, length) : piece.length;
  }
  return bytes.subarray(0, length);
}

/** The list of messages, which is an object's last key, and the object's end. */
async function* closeWithRows(pages: AsyncIterable<EncodedRow[]>, newline: string): AsyncGenerator<Chunk> {
  let isEmpty = true;
  yield newline ? `${newline}"messages": [` : '"messages":[';
  for await (const page of pages) {
    yield encodePage(page, newline && `${newline}  `, isEmpty);
    isEmpty &&= page.length === 0;
  }
  yield `${isEmpty ? "" : newline}]${newline.slice(0, -2)}}`;
}

/** A branch's first session carries the parent's part before its own rows. */
async function* messagesOf(snapshot: SaveSnapshot, index: number, newline: string): AsyncGenerator<Chunk> {
  const { inherited } = snapshot;
  if (inherited && index === 0) {
    const inner = newline && `${newline}  `;
    yield `${newline}"inherited":${newline && " "}${openSession({ from: inherited.from, until: inherited.until }, inner)}`;
    yield* closeWithRows(inherited.rows(), inner);
    yield ",";
  }
  yield* closeWithRows(snapshot.rows(index, "encoded"), newline);
}

/** One object, with a field or a message on each line. */
export async function* snapshotJson(snapshot: SaveSnapshot): AsyncGenerator<Chunk> {
  const tip = snapshot.sessions.length - 1;
  yield openSession(headOf(snapshot, tip, true), "\n  ");
  for (let index = 0; index < tip; index++) {
    yield `${index === 0 ? '\n  "ancestors": [' : ","}\n    ${openSession(headOf(snapshot, index, false), "\n      ")}`;
    yield* messagesOf(snapshot, index, "\n      ");
  }
  if (tip > 0) yield "\n  ],";
  yield* messagesOf(snapshot, tip, "\n  ");
  yield "\n";
}

/** A line for each stored session, parents first. */
export async function* snapshotJsonLines(snapshot: SaveSnapshot): AsyncGenerator<Chunk> {
  for (const index of snapshot.sessions.keys()) {
    yield openSession(headOf(snapshot, index, true), "");
    yield* messagesOf(snapshot, index, "");
    yield "\n";
  }
}
