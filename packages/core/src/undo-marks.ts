/**
 * A snapshot holds no undone row, but it says which messages were undone, so that the undo reaches every store that
 * has them. A mark has no text and no hash of any, since a snapshot gets shared.
 */
import { asNumber, asText, isObject, type Json, type JsonObject, withoutField } from "./json.js";

/** The field of a session that holds its marks. A store keeps there those that it has been told of. */
export const UNDO_MARKS_FIELD = "undo_marks";

/** One undone message of a stored session. */
export type UndoMark = {
  role: string;
  timestamp: number;
  /** Counts, from 0, the messages of the session that have this role and this time. */
  ordinal: number;
};

export function isUndoMark(value: Json): value is UndoMark {
  if (!isObject(value) || asText(value.role) === undefined || asNumber(value.timestamp) === undefined) return false;
  return Number.isSafeInteger(value.ordinal) && Number(value.ordinal) >= 0;
}

export function undoMarksOf(session: JsonObject | undefined): UndoMark[] {
  const marks = session?.[UNDO_MARKS_FIELD];
  return Array.isArray(marks) ? marks.filter(isUndoMark) : [];
}

export const markKeyOf = ({ role, timestamp, ordinal }: UndoMark): string => `${timestamp} ${ordinal} ${role}`;

/** Each mark once, in an order that does not depend on how they came together. */
export function uniteMarks(...lists: UndoMark[][]): UndoMark[] {
  const byKey = new Map(
    lists
      .flat()
      .map(({ role, timestamp, ordinal }) => [markKeyOf({ role, timestamp, ordinal }), { role, timestamp, ordinal }]),
  );
  return [...byKey.values()].sort(
    (a, b) => a.timestamp - b.timestamp || Number(a.role > b.role) - Number(a.role < b.role) || a.ordinal - b.ordinal,
  );
}

/** Those of the marks that `known` lacks. */
export function marksBeyond(known: UndoMark[], marks: UndoMark[]): UndoMark[] {
  const keys = new Set(marks.length > 0 ? known.map(markKeyOf) : []);
  return marks.filter((mark) => !keys.has(markKeyOf(mark)));
}

export function withUndoMarks<Session extends JsonObject>(session: Session, marks: UndoMark[]): Session {
  const rest = withoutField(session, UNDO_MARKS_FIELD);
  return marks.length > 0 ? { ...rest, [UNDO_MARKS_FIELD]: marks } : rest;
}
