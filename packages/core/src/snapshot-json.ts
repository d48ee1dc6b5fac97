/** The canonical snapshot as text. docs/snapshot-format.md describes it. */
import { randomUUID } from "node:crypto";
import { type FieldTable, ODD_TAG, SESSION_FIELDS, USAGE_FIELDS } from "./hermes/fields.js";
import { isObject, isShallow, type Json, type JsonObject, withoutField } from "./json.js";
import { fieldSizeOf, MAX_NESTING, MAX_RECORD_SIZE, RecordLimitError } from "./limits.js";
import { FROM_MEMORY_WARNING } from "./marks.js";
import type { SaveSnapshot } from "./snapshot.js";
import { CONTENT_JSON, type EncodedRow } from "./store.js";
import { formatCount } from "./text.js";
import { USAGE_FIELD } from "./usage.js";

/** Text, or whole characters of UTF-8. */
export type Chunk = string | Uint8Array;

export const FORMAT_VERSION = 2;

/** The keys of a session object that are not columns of the session. */
const ENVELOPE_KEYS: readonly string[] = ["turnkeep", "ancestors", "inherited", "messages"];

const TOO_LARGE = `is larger than the limit of ${formatCount(MAX_RECORD_SIZE)} characters`;

function refusal(what: string, problem: string): RecordLimitError {
  return new RecordLimitError(
    `${what} ${problem}, so a snapshot with it could not be imported. Save the conversation as md or html.`,
  );
}

/** `name` says what the value is, should it be past a limit. */
function stringify(value: Json, name: () => string): string {
  if (!isShallow(value, MAX_NESTING)) throw refusal(name(), `nests deeper than the limit of ${MAX_NESTING}`);
  try {
    return JSON.stringify(value);
  } catch (error) {
    throw error instanceof RangeError ? refusal(name(), TOO_LARGE) : error;
  }
}

/** Counters are sums, and may have passed 2^53. A file spells those as a store does. */
function withOddCounters(record: JsonObject, fields: FieldTable): JsonObject {
  const spelled = { ...record };
  for (const name in record) {
    const value = record[name];
    if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER && fields.get(name) === "integer")
      spelled[name] = { [ODD_TAG]: String(value) };
    else if (name === USAGE_FIELD && Array.isArray(value))
      spelled[name] = value.map((entry) => (isObject(entry) ? withOddCounters(entry, USAGE_FIELDS) : entry));
  }
  return spelled;
}

function headOf(snapshot: SaveSnapshot, index: number, withNotes: boolean): JsonObject {
  const { notes } = snapshot;
  const columns = ENVELOPE_KEYS.reduce<JsonObject>(withoutField, snapshot.sessions[index] ?? {});
  const head = withOddCounters(columns, SESSION_FIELDS);
  if (withNotes)
    head.turnkeep = { version: FORMAT_VERSION, ...notes, warning: notes.from_memory && FROM_MEMORY_WARNING };
  return head;
}

/** `newline` is what breaks and indents a line at this depth; empty for JSONL. */
function openSession(head: JsonObject, newline: string): string {
  const colon = newline ? ": " : ":";
  const name = (): string => `The head of session '${head.id}'`;
  let [text, size] = ["{", 0];
  for (const key in head) {
    const value = head[key];
    if (value === undefined) continue;
    // Most of a session's sixty fields are null or a number.
    const json = value === null || Number.isFinite(value) ? String(value) : stringify(value, name);
    size += fieldSizeOf(key, json.length);
    if (size > MAX_RECORD_SIZE) throw refusal(name(), TOO_LARGE);
    text += `${newline}${SESSION_FIELDS.has(key) ? `"${key}"` : JSON.stringify(key)}${colon}${json},`;
  }
  return text;
}

/** Stands where a row's encoded content goes. No stored text can know it. */
const GAP = `\0${randomUUID()}`;
const GAP_JSON = JSON.stringify(GAP);

/** The length that the UTF-8 has as a string. A character of four bytes takes two units. */
function lengthAsText(bytes: Uint8Array): number {
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    if (byte < 0x80 || byte >= 0xc0) length += byte >= 0xf0 ? 2 : 1;
  }
  return length;
}

function isTooLarge(json: string, content: Uint8Array | undefined): boolean {
  if (!content) return json.length > MAX_RECORD_SIZE;
  const room = MAX_RECORD_SIZE - json.length + GAP_JSON.length;
  return content.length > room && lengthAsText(content) > room;
}

/** A page of rows as UTF-8, each after `lead`, and all but the session's first after a comma. `before` counts those so far. */
function encodePage(rows: EncodedRow[], lead: string, id: string, before: number): Uint8Array {
  let number = before;
  const name = (): string => `Message ${formatCount(number)} of session '${id}'`;
  const pieces: (string | Uint8Array)[] = [];
  let [text, room] = ["", 0];
  for (const row of rows) {
    const content = row[CONTENT_JSON];
    if (content) row.content = GAP;
    number++;
    const json = stringify(row, name);
    if (isTooLarge(json, content)) throw refusal(name(), TOO_LARGE);
    text += (number === 1 ? "" : ",") + lead;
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
async function* closeWithRows(pages: AsyncIterable<EncodedRow[]>, id: string, newline: string): AsyncGenerator<Chunk> {
  let count = 0;
  yield newline ? `${newline}"messages": [` : '"messages":[';
  for await (const page of pages) {
    yield encodePage(page, newline && `${newline}  `, id, count);
    count += page.length;
  }
  yield `${count === 0 ? "" : newline}]${newline.slice(0, -2)}}`;
}

/** A branch's first session carries the parent's part before its own rows. */
async function* messagesOf(snapshot: SaveSnapshot, index: number, newline: string): AsyncGenerator<Chunk> {
  const { inherited } = snapshot;
  const id = snapshot.sessions[index]?.id ?? "";
  if (inherited && index === 0) {
    const inner = newline && `${newline}  `;
    yield `${newline}"inherited":${newline && " "}${openSession({ from: inherited.from, until: inherited.until }, inner)}`;
    yield* closeWithRows(inherited.rows(), inherited.from ?? id, inner);
    yield ",";
  }
  yield* closeWithRows(snapshot.rows(index, "encoded"), id, newline);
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
