/**
 * What turnkeep remembers about a stored session. We may not add a column to Hermes' database, so it goes where
 * Hermes keeps its own such notes: in `model_config`, under the key `_turnkeep`.
 */
import { isObject, type JsonObject } from "./json.js";
import { modelConfigOf, type SessionRecord } from "./rows.js";

/** What is unusual about a snapshot. */
export type SnapshotNotes = { redacted?: true; from_memory?: true };

export type SessionMarks = SnapshotNotes & {
  /** A turnkeep chat began this session, so no other agent expects to continue it. */
  started?: true;
};

export function marksOf(session: JsonObject): SessionMarks {
  const marks = modelConfigOf(session)._turnkeep;
  return isObject(marks) ? marks : {};
}

export function withMarks(session: SessionRecord, marks: SessionMarks): SessionRecord {
  const known = marksOf(session);
  if (Object.keys(marks).every((mark) => mark in known)) return session;
  return { ...session, model_config: JSON.stringify({ ...modelConfigOf(session), _turnkeep: { ...known, ...marks } }) };
}

export function notesOf(sessions: SessionRecord[]): SnapshotNotes {
  const marks = sessions.map(marksOf);
  return {
    ...(marks.some((mark) => mark.redacted) && { redacted: true }),
    ...(marks.some((mark) => mark.from_memory) && { from_memory: true }),
  };
}

export const FROM_MEMORY_WARNING = "Saved from memory, not from the database: archived turns may be missing.";
