/** Whether two records are the same, for import, verify and backup alike. */
import { isDeepStrictEqual } from "node:util";
import { asText, type JsonObject, type Row, type RowState, rowState, type SaveSnapshot } from "@turnkeep/core";

/** Pages of rows, taken one row at a time. */
export class RowQueue {
  /** How many rows have been taken. */
  taken = 0;
  readonly #pages: AsyncIterator<Row[]>;
  #page: Row[] = [];
  #at = 0;

  private constructor(pages: AsyncIterable<Row[]>) {
    this.#pages = pages[Symbol.asyncIterator]();
  }

  /** Runs `use` on two queues, and releases what they read from even if it stops early. */
  static async pair<T>(
    a: AsyncIterable<Row[]>,
    b: AsyncIterable<Row[]>,
    use: (a: RowQueue, b: RowQueue) => Promise<T>,
  ): Promise<T> {
    const queues = [new RowQueue(a), new RowQueue(b)] as const;
    try {
      return await use(...queues);
    } finally {
      for (const queue of queues) await queue.#pages.return?.();
    }
  }

  async next(): Promise<Row | undefined> {
    while (this.#at >= this.#page.length) {
      const next = await this.#pages.next();
      if (next.done) return undefined;
      [this.#page, this.#at] = [next.value, 0];
    }
    this.taken++;
    return this.#page[this.#at++];
  }
}

/** Where a row is stored and in what state is not what it is. */
export const PLACE_FIELDS: readonly string[] = ["id", "session_id", "active", "compacted"];

/** Schemas differ in whether an unset field is missing, null, 0 or empty. */
export function sameValue(a: JsonObject[string], b: JsonObject[string]): boolean {
  return a === b || (!a && !b) || isDeepStrictEqual(a, b);
}

/** The first field of `expected` that `actual` does not have alike. With `ignoreUnset`, a null matches anything. */
export function differingField(
  expected: JsonObject,
  actual: JsonObject,
  ignored: readonly string[],
  ignoreUnset = false,
): string | undefined {
  for (const name in expected) {
    if (
      !sameValue(expected[name], actual[name]) &&
      !ignored.includes(name) &&
      !(ignoreUnset && expected[name] === null)
    )
      return name;
  }
  return undefined;
}

const ESSENCE = ["role", "content", "tool_call_id", "tool_calls"];

/** Whether two rows are one, although they may have passed through schemas that lack each other's columns. */
export function isSameRow(a: Row, b: Row, { ignoreTime }: { ignoreTime: boolean }): boolean {
  if (!ignoreTime && !sameValue(a.timestamp, b.timestamp)) return false;
  if (!ESSENCE.every((name) => sameValue(a[name], b[name]))) return false;
  return ["reasoning", "reasoning_content"].every((name) => !a[name] || !b[name] || a[name] === b[name]);
}

/** Names a row without quoting it, since a report may end up in a log. */
export function placeOf(sessionId: string, number: number, row: Row): string {
  const state: RowState = rowState(row);
  return `message ${number} of session '${sessionId}' (${asText(row.role) ?? "no role"}, ${state})`;
}

/** Visits each stored row of one of a snapshot's sessions, and says whether the snapshot keeps it. */
export function eachStoredRow(
  snapshot: SaveSnapshot,
  index: number,
  visit: (row: Row, isKept: boolean, number: number) => void,
): Promise<void> {
  return RowQueue.pair(snapshot.storedRows(index), snapshot.rows(index), async (all, kept) => {
    let next = await kept.next();
    for (let row = await all.next(); row; row = await all.next()) {
      const isKept = row.id === next?.id;
      if (isKept) next = await kept.next();
      visit(row, isKept, all.taken);
    }
  });
}
