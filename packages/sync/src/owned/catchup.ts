/** What brings a stored session up to date with its owner's, once their rows are paired. */
import {
  marksBeyond,
  type Row,
  type SaveSnapshot,
  sameValue,
  type UndoMark,
  undoMarksOf,
} from "@turnkeep/core/internal";
import type { LogFacts } from "@turnkeep/readers";
import { type Catchup, type Merge, noChanges } from "../relation.js";
import { eachRow, type HomeEntry, type LogEntry } from "./pairs.js";

export interface Sides {
  id: string;
  home: HomeEntry[];
  log: LogEntry[];
  facts: LogFacts;
}

/** Whether a row that the store lacks is to be added. */
type IsWanted = (theirs: LogEntry) => boolean;

/** Which of the log's rows to add, and which stored ones must move to the end so that all stand in the log's order. */
function mergeOf({ home, log }: Sides, isWanted: IsWanted): Merge {
  const merge: Merge = { added: new Map(), moved: [] };
  let [inPlace, isInOrder] = [0, true];
  const keep = (first: number): void => {
    // Rows that the log no longer has stay behind the row that they followed.
    for (let at = first; at < home.length && (at === first || !home[at]?.isPaired); at++) {
      isInOrder &&= at === inPlace;
      if (isInOrder) inPlace++;
      else merge.moved.push(home[at]?.rowId ?? 0);
    }
  };
  if (!home[0]?.isPaired) keep(0);
  for (const theirs of log) {
    if (theirs.home) keep(theirs.home.place);
    else if (isWanted(theirs)) {
      merge.added.set(theirs.place, merge.moved.splice(0));
      isInOrder = false;
    }
  }
  return merge;
}

export async function catchupOf(
  sides: Sides,
  logPages: () => AsyncIterable<Row[]>,
  isWanted: IsWanted,
): Promise<Catchup> {
  const { home, log, facts } = sides;
  const merge = mergeOf(sides, isWanted);
  const catchup: Catchup = { ...noChanges(), held: log.length - merge.added.size, merge };
  const fuller = new Map<number, number>();
  for (const { home: ours, place, state, kind, reading } of log) {
    if (!ours) continue;
    if (ours.state !== state) catchup.states[state].push(ours.rowId);
    const isOtherKind = reading === "same" && ours.kind !== undefined && !sameValue(ours.kind, kind);
    if (reading === "log" || isOtherKind) fuller.set(place, ours.rowId);
  }
  for (const { mistaken, isPaired, kind, rowId } of home)
    if (mistaken && !isPaired && kind === null) catchup.completed.set(rowId, { ...mistaken, display_kind: "hidden" });
  // The agent began anew, so the earlier rows have left its context.
  if (facts.isRestarted && !log.some((theirs) => theirs.home))
    catchup.states.archived = home.flatMap(({ state, rowId }) => (state === "live" ? [rowId] : []));
  if (fuller.size > 0)
    await eachRow(logPages, (row, place) => fuller.has(place) && catchup.completed.set(fuller.get(place) ?? 0, row));
  return catchup;
}

export const isEmpty = ({ merge, completed, states }: Catchup): boolean =>
  !merge?.added.size && !merge?.moved.length && completed.size === 0 && Object.values(states).flat().length === 0;

/** A saved file may have told the store of an undo that the owner has since reversed. */
export async function marksStillTrue(remembered: UndoMark[], log: SaveSnapshot, index: number): Promise<UndoMark[]> {
  const doubted = marksBeyond(undoMarksOf(log.sessions[index]), remembered);
  const kept = new Set<string>();
  if (doubted.length > 0)
    await eachRow(
      () => log.rows(index),
      (row) => kept.add(`${row.timestamp} ${row.role}`),
    );
  return marksBeyond(
    doubted.filter(({ timestamp, role }) => kept.has(`${timestamp} ${role}`)),
    remembered,
  );
}

export const NO_FACTS: LogFacts = { provenKept: [], isRestarted: false, titles: [] };

export const turnsUndoneIn = ({ log }: Sides): number =>
  log.filter(({ home, isUndonePrompt }) => isUndonePrompt && home && home.state !== "undone").length;
