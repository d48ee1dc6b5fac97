/** Messages whose session has no record. SQLite allows them wherever a program has left foreign keys off. */
import { type Orphans, plural, shellWord } from "@turnkeep/core/internal";
import type { Database } from "better-sqlite3";

const FIND = `SELECT session_id, size FROM (SELECT session_id, count(*) AS size FROM main.messages GROUP BY session_id)
  WHERE NOT EXISTS (SELECT 1 FROM sessions WHERE id = session_id)`;

const REPAIR =
  "INSERT INTO sessions (id, source, started_at) SELECT session_id, 'cli', min(timestamp) FROM messages " +
  "WHERE session_id NOT IN (SELECT id FROM sessions) GROUP BY session_id";

export function orphansIn(db: Database, path: string): Orphans[] {
  const found = db.prepare<[], [unknown, number]>(FIND).raw().all();
  return found.map(([id, size]) => ({
    id: String(id),
    reason:
      `It has ${plural(Number(size), "message")} but no row in the table 'sessions', so it cannot be read. ` +
      `To give it one, stop Hermes and run: sqlite3 ${shellWord(path)} "${REPAIR}"`,
  }));
}
