import { type Row, rowState, type SaveSnapshot, sayingOf } from "@turnkeep/core";
import { differingField, eachStoredRow, PLACE_FIELDS, placeOf, RowQueue } from "../row-comparison.js";

export interface Comparison {
  /** What to call the other side. */
  other: string;
  ignoredInSessions: readonly string[];
  ignoreTime?: boolean;
  /** An import fills in what a file leaves unset. */
  ignoreUnset?: boolean;
}

/** The first place where another snapshot does not hold what the file's does, in words. */
export async function firstDifference(
  file: SaveSnapshot,
  actual: SaveSnapshot,
  how: Comparison,
): Promise<string | undefined> {
  const { other } = how;
  const fieldOf = (a: Row, b: Row, ignored: readonly string[]): string | undefined =>
    differingField(a, b, ignored, how.ignoreUnset);
  const absent = actual.sessions.find(({ id }) => !file.sessions.some((session) => session.id === id));
  if (absent) return `The file lacks session '${absent.id}' of this conversation, which ${other} has.`;
  const ignored = how.ignoreTime ? [...PLACE_FIELDS, "timestamp"] : PLACE_FIELDS;

  for (const [index, session] of file.sessions.entries()) {
    const counterpart = actual.sessions[index];
    if (counterpart?.id !== session.id) return `Session '${session.id}' is not part of this conversation in ${other}.`;
    const difference = await RowQueue.pair(file.rows(index), actual.rows(index), async (ours, theirs) => {
      for (;;) {
        const [expected, found] = [await ours.next(), await theirs.next()];
        if (!expected)
          return found && `The file lacks ${placeOf(session.id, theirs.taken, found)}, which ${other} has.`;
        const place = (): string => placeOf(session.id, ours.taken, expected);
        if (!found) return `The file has ${place()}, which ${other} lacks.`;
        const field = fieldOf(expected, found, ignored);
        if (field) return `In ${place()}, '${field}' is different in ${other}.`;
        if (rowState(expected) !== rowState(found)) return `In ${other}, ${place()} is ${rowState(found)}.`;
      }
    });
    if (difference) return difference;
    const field = fieldOf(session, counterpart, how.ignoredInSessions);
    if (field) return `In session '${session.id}', '${field}' is different in ${other}.`;
  }
  const shown = ({ counts }: SaveSnapshot): string =>
    `${counts.messages} messages and ${counts.compactions} compactions`;
  return shown(file) === shown(actual)
    ? undefined
    : `The file's transcript has ${shown(file)}, and that of ${other} ${shown(actual)}.`;
}

/**
 * Checks a snapshot against the rows that it was made from, without the projection: agreeing with the exporter's own
 * selection would prove nothing. A live or archived row may be left out only if a later row, which says the same, is
 * marked as undone.
 */
export async function findDroppedRow(snapshot: SaveSnapshot): Promise<string | undefined> {
  const unexplained = new Map<string, string>();
  for (const [index, { id }] of snapshot.sessions.entries()) {
    await eachStoredRow(snapshot, index, (row, isKept, number) => {
      if (isKept && rowState(row) !== "undone") return;
      const saying = sayingOf(row) ?? `${row.role} ${row.timestamp}`;
      if (rowState(row) === "undone") unexplained.delete(saying);
      else unexplained.set(saying, placeOf(id, number, row));
    });
  }
  const [place] = unexplained.values();
  return place && `The file lacks ${place}, which the database has and nobody undid.`;
}
