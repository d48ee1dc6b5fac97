/**
 * Hermes' schema counts no changes and we may not add to it, so a revision is a digest of the rows. Hashing all their
 * text would hold the write lock too long in a large session. So it takes the text of the newest rows, and of the
 * others the state, the time and the size of each field, which SQLite knows without reading the text.
 */
import { createHash } from "node:crypto";
import type { Statement } from "better-sqlite3";
import { columnOrNull, type Table } from "./layout.js";
import type { SqlValue } from "./values.js";

const ROWS_HASHED_WHOLE = 1000;

/** What a message says. Hermes fills in other columns later, and that is no change to the conversation. */
const SAID = ["role", "content", "tool_call_id", "tool_calls", "reasoning", "reasoning_content"];

export function revisionOf(
  query: (sql: string) => Statement<unknown[], SqlValue[]>,
  messages: Table,
  id: string,
): string {
  const column = (name: string): string => columnOrNull(messages, name);
  const sizes = SAID.map((name) => `octet_length(${column(name)})`);
  // Formatting a fraction is slow, so the time is taken in microseconds.
  const time = `CAST(${column("timestamp")} * 1e6 AS INTEGER)`;
  const shape = `concat_ws(' ', id, ${column("active")}, ${column("compacted")}, ${time}, ${sizes})`;
  const shapes = `SELECT group_concat(shape) FROM (SELECT ${shape} AS shape FROM messages WHERE session_id = ? ORDER BY id)`;
  const hash = createHash("sha256").update(String(query(shapes).get(id)?.[0]));
  const newest = `SELECT id FROM messages WHERE session_id = ? ORDER BY id DESC LIMIT ${ROWS_HASHED_WHOLE}`;
  const texts = `SELECT concat(${SAID.map(column)}) FROM messages WHERE id IN (${newest}) ORDER BY id`;
  for (const [text] of query(texts).iterate(id)) hash.update(String(text));
  return hash.digest("hex");
}
