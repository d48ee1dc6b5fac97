import { setImmediate as nextTurn } from "node:timers/promises";
import type { Row } from "@turnkeep/core";
import type { SqlValue } from "./values.js";

/** A page is full at this many characters. Small pages die young, which keeps the heap small. */
const PAGE_SIZE = 128 * 1024;
const ROW_OVERHEAD = 400;
/** How long a read may keep a server from its other work. */
const TURN_MS = 8;

/** SQLite is synchronous. This hands its results on a page at a time, and lets other work run in between. */
export async function* inPages(
  results: Iterable<SqlValue[]>,
  decode: (values: SqlValue[]) => Row,
): AsyncGenerator<Row[]> {
  let page: Row[] = [];
  let size = 0;
  let turnEnds = performance.now() + TURN_MS;
  for (const values of results) {
    page.push(decode(values));
    size += ROW_OVERHEAD;
    for (const value of values) if (typeof value === "string") size += value.length;
    if (size < PAGE_SIZE) continue;
    yield page;
    page = [];
    size = 0;
    if (performance.now() < turnEnds) continue;
    await nextTurn();
    turnEnds = performance.now() + TURN_MS;
  }
  if (page.length > 0) yield page;
}
