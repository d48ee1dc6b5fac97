/** Finds, for each row of a log, the row that an earlier import made of it. */
import {
  asNumber,
  detailsOf,
  essenceOf,
  fingerprint,
  isPrompt,
  type Json,
  listUnder,
  metadataOf,
  placeOf,
  type Row,
  type RowState,
  rowState,
  STATE_FLAGS,
  slotOf,
} from "@turnkeep/core/internal";
import { isDraftOf, isMistakenPrompt, type Reading, readingOf } from "./readings.js";

export type Pages = () => AsyncIterable<Row[]>;

/** What is kept in memory of a row on either side. */
export interface Entry {
  /** From 0. */
  place: number;
  state: RowState;
  /** Its role and time. */
  slot: number;
  role: Row["role"];
  time: number;
  /** Undefined also where the home has no column for it. */
  kind: Row["display_kind"];
  /** For a result: how its call ended. Null if the row does not say, and undefined if it has no column for it. */
  outcome: Json | undefined;
  /** A digest of all that the row holds besides what was said. */
  details: number;
}

export interface HomeEntry extends Entry {
  rowId: number;
  isPaired?: boolean;
  /** The row, if it was never said, so that it is right for the log to lack it. */
  mistaken?: Row;
}

export interface LogEntry extends Entry {
  home?: HomeEntry;
  reading?: Reading;
  isUndonePrompt?: boolean;
  /** The home never got the row, but remembers that it was undone. */
  isMarked?: boolean;
}

const entryOf = (row: Row, place: number): Entry => ({
  place,
  state: rowState(row),
  slot: slotOf(row),
  role: row.role,
  time: asNumber(row.timestamp) ?? 0,
  kind: row.display_kind,
  outcome: row.display_metadata === undefined ? undefined : (metadataOf(row).outcome ?? null),
  details: fingerprint(JSON.stringify(detailsOf(row))),
});

export const nameOf = (id: string, { place, role, state }: Entry): string =>
  placeOf(id, place + 1, { role, ...STATE_FLAGS[state] });

export async function eachRow(pages: Pages, visit: (row: Row, place: number) => void): Promise<void> {
  let place = 0;
  for await (const page of pages()) for (const row of page) visit(row, place++);
}

export function pair(theirs: LogEntry, ours: HomeEntry, reading: Reading): void {
  Object.assign(theirs, { home: ours, reading });
  ours.isPaired = true;
}

/** Pairs the rows that are not equal and yet one message: those of one slot, or next after the pair before. */
async function pairUnequal(home: HomeEntry[], log: LogEntry[], homePages: Pages, logPages: Pages): Promise<void> {
  const rows = new Map<HomeEntry | undefined, Row>();
  const bySlot = new Map<number, HomeEntry[]>();
  await eachRow(homePages, (row, place) => {
    const ours = home[place];
    if (!ours || ours.isPaired) return;
    rows.set(ours, row);
    listUnder(bySlot, ours.slot, ours);
  });
  let next = 0;
  await eachRow(logPages, (row, place) => {
    const theirs = log[place];
    if (!theirs) return;
    for (const ours of theirs.home ? [] : [home[next], bySlot.get(theirs.slot)?.find(({ isPaired }) => !isPaired)]) {
      const stored = rows.get(ours);
      const reading = stored && !theirs.home && !ours?.isPaired && readingOf(stored, row);
      if (ours && reading) pair(theirs, ours, reading);
    }
    if (theirs.home) next = theirs.home.place + 1;
  });
}

export async function pairRows(homePages: Pages, logPages: Pages): Promise<{ home: HomeEntry[]; log: LogEntry[] }> {
  const [home, log]: [HomeEntry[], LogEntry[]] = [[], []];
  const equals = new Map<number, HomeEntry[]>();
  let previous: Row = {};
  await eachRow(homePages, (row, place) => {
    const before = home.at(-1);
    if (before && isDraftOf(previous, row)) before.mistaken = previous;
    previous = row;
    const ours = {
      ...entryOf(row, place),
      rowId: asNumber(row.id) ?? 0,
      ...(isMistakenPrompt(row) && { mistaken: row }),
    };
    home.push(ours);
    listUnder(equals, essenceOf(row), ours);
  });
  await eachRow(logPages, (row, place) => {
    const [theirs, ours] = [entryOf(row, place), equals.get(essenceOf(row))?.shift()];
    log.push(Object.assign(theirs, { isUndonePrompt: theirs.state === "undone" && isPrompt(row) }));
    if (ours) pair(theirs, ours, "same");
  });
  if (home.some(({ isPaired }) => !isPaired) && log.some((theirs) => !theirs.home))
    await pairUnequal(home, log, homePages, logPages);
  return { home, log };
}
