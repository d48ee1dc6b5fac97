/** The canonical snapshot as text. docs/snapshot-format.md describes it. */
import type { JsonObject } from "./json.js";
import { FROM_MEMORY_WARNING } from "./marks.js";
import type { SaveSnapshot } from "./snapshot.js";

export const FORMAT_VERSION = 1;

/** The keys of a session object that are not columns of the session. */
export const ENVELOPE_KEYS: readonly string[] = ["turnkeep", "ancestors", "messages"];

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

async function* messagesOf(snapshot: SaveSnapshot, index: number, newline: string): AsyncGenerator<string> {
  const lead = newline && `${newline}  `;
  let separator = "";
  yield newline ? `${newline}"messages": [` : '"messages":[';
  for await (const page of snapshot.rows(index)) {
    let text = "";
    for (const row of page) {
      text += separator + lead + JSON.stringify(row);
      separator = ",";
    }
    yield text;
  }
  yield `${separator && newline}]${newline.slice(0, -2)}}`;
}

/** One object, with a field or a message on each line. */
export async function* snapshotJson(snapshot: SaveSnapshot): AsyncGenerator<string> {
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
export async function* snapshotJsonLines(snapshot: SaveSnapshot): AsyncGenerator<string> {
  for (const index of snapshot.sessions.keys()) {
    yield openSession(headOf(snapshot, index, true), "");
    yield* messagesOf(snapshot, index, "");
    yield "\n";
  }
}
