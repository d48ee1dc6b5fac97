/**
 * How a source that owns a conversation, such as an agent's log, relates to the last copy of it.
 * Unlike a snapshot, a log says which rows were rewound, and a later
 * reading can find more in its earlier part. So it can mark rows as undone, complete them, and add rows between them.
 */
import {
  asText,
  hasForeignRoute,
  hasMoreUsage,
  type Json,
  marksBeyond,
  metadataOf,
  modelConfigOf,
  ROTATED,
  type Row,
  type SaveSnapshot,
  type SessionRecord,
  type StoreReader,
  sameValue,
  slotOf,
  type UndoMark,
  undoMarksOf,
} from "@turnkeep/core/internal";
import type { LogFacts } from "@turnkeep/readers";
import { type Catchup, type Merge, noChanges, type Relation } from "../relation.js";
import type { Source } from "../source.js";
import { eachRow, type HomeEntry, type LogEntry, nameOf, pairRows } from "./pairs.js";
import { chooseTitle, logTitlesOf } from "./title.js";

interface Sides {
  id: string;
  home: HomeEntry[];
  log: LogEntry[];
  facts: LogFacts;
}

/** Why the log cannot update the home, if it cannot. A row that has merely vanished from its middle is no obstacle. */
function obstacleOf({ id, home, log, facts }: Sides): Relation | undefined {
  const unpaired = log.filter((theirs) => !theirs.home && theirs.state !== "undone");
  const slots = new Set(home.flatMap(({ isPaired, slot }) => (isPaired ? [] : [slot])));
  const changed = unpaired.find(({ slot }) => slots.has(slot));
  if (changed) return { kind: "apart", where: `they part at ${nameOf(id, changed)}` };

  const further = home.slice(home.findLastIndex(({ isPaired }) => isPaired) + 1).find(({ mistaken }) => !mistaken);
  const lastPair = log.findLastIndex((theirs) => theirs.home);
  const goesOn = unpaired.find(({ place }) => place > lastPair);
  if (further && !goesOn) return { kind: "behind", where: `the log ends before ${nameOf(id, further)}` };
  if (further && goesOn && !(facts.isRestarted && lastPair < 0))
    return { kind: "apart", where: `they part at ${nameOf(id, goesOn)}` };
  const unfinished = log.find(({ reading }) => reading === "unfinished");
  if (unfinished && !goesOn) return { kind: "behind", where: `the log ends inside ${nameOf(id, unfinished)}` };

  // A log that has gone on is no older copy, so it has the last word, also on a branch that it takes up again.
  const isNewer = log.some(({ home: ours, place, state, isMarked }) =>
    ours ? state === "undone" && ours.state !== "undone" : place > lastPair && !isMarked,
  );
  if (isNewer) return undefined;
  const proven = new Set(facts.provenKept);
  const revived = log.find(
    ({ home, state, place, isMarked }) =>
      (isMarked || home?.state === "undone") && state !== "undone" && !proven.has(place),
  );
  return revived && { kind: "apart", where: `${nameOf(id, revived)} was undone in the home` };
}

/** Which of the log's rows to add, and which stored ones must move to the end so that all stand in the log's order. */
function mergeOf({ home, log }: Sides): Merge {
  const merge: Merge = { added: new Map(), moved: [] };
  const lastPair = log.findLastIndex((theirs) => theirs.home);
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
  for (const { home: ours, place, state } of log) {
    if (ours) keep(ours.place);
    // A home that got the conversation through a snapshot never had its undone rows.
    else if (state !== "undone" || place > lastPair) {
      merge.added.set(place, merge.moved.splice(0));
      isInOrder = false;
    }
  }
  return merge;
}

async function catchupOf(sides: Sides, logPages: () => AsyncIterable<Row[]>): Promise<Catchup> {
  const { home, log, facts } = sides;
  const merge = mergeOf(sides);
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

/** An earlier reading may not have known how a call ended. The stored row gains only that, as its output may be the fuller one. */
async function addOutcomes(
  { log }: Sides,
  homePages: () => AsyncIterable<Row[]>,
  { completed }: Catchup,
): Promise<void> {
  const lacking = new Map<number, Json>();
  for (const { home: ours, outcome } of log)
    if (outcome && ours?.outcome !== undefined && ours.outcome !== outcome && !completed.has(ours.rowId))
      lacking.set(ours.rowId, outcome);
  if (lacking.size === 0) return;
  await eachRow(homePages, (row) => {
    const outcome = lacking.get(Number(row.id));
    if (outcome) completed.set(Number(row.id), { ...row, display_metadata: { ...metadataOf(row), outcome } });
  });
}

/** Whether the log links a subagent to its call and the store does not. A config that the user has changed stays. */
function hasNewCall(session: SessionRecord, ours: SessionRecord): boolean {
  const call = modelConfigOf(session)._delegate_call;
  return call !== undefined && hasForeignRoute(ours) && call !== modelConfigOf(ours)._delegate_call;
}

const isEmpty = ({ merge, completed, states }: Catchup): boolean =>
  !merge?.added.size && !merge?.moved.length && completed.size === 0 && Object.values(states).flat().length === 0;

/** A saved file may have told the store of an undo that the owner has since reversed. */
async function marksStillTrue(remembered: UndoMark[], log: SaveSnapshot, index: number): Promise<UndoMark[]> {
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

const NO_FACTS: LogFacts = { provenKept: [], isRestarted: false, titles: [] };

export async function relateOwned(reader: StoreReader, log: SaveSnapshot, source: Source): Promise<Relation> {
  const stored = new Map<string, SessionRecord | undefined>();
  for (const { id } of log.sessions) stored.set(id, await reader.session(id));
  if (![...stored.values()].some(Boolean)) return { kind: "new" };
  await reader.narrowTo([...stored.keys()]);

  const catchups = new Map<string, Catchup>();
  let [isAhead, turnsUndone] = [false, 0];
  for (const [index, session] of log.sessions.entries()) {
    const { id } = session;
    const [ours, facts] = [stored.get(id), source.factsOf?.(id) ?? NO_FACTS];
    const logPages = (): AsyncIterable<Row[]> => log.storedRows(index);
    const sides = { id, facts, ...(await pairRows(() => reader.rows(id, "full"), logPages)) };
    const remembered = undoMarksOf(ours);
    const marked = new Set(remembered.map(slotOf));
    for (const theirs of sides.log) theirs.isMarked = !theirs.home && marked.has(theirs.slot);
    const obstacle = obstacleOf(sides);
    if (obstacle) return obstacle;
    const catchup = await catchupOf(sides, logPages);
    await addOutcomes(sides, () => reader.rows(id, "full"), catchup);
    catchups.set(id, catchup);
    if (remembered.length > 0) catchup.marks = await marksStillTrue(remembered, log, index);
    turnsUndone += sides.log.filter(
      ({ home, isUndonePrompt }) => isUndonePrompt && home && home.state !== "undone",
    ).length;
    if (ours?.end_reason === ROTATED && session.end_reason !== ROTATED)
      return isEmpty(catchup) ? { kind: "same" } : { kind: "apart", where: `the home has rotated session '${id}'` };
    // An agent may write a turn's tokens, its cost and a title after the last row.
    const { title } = chooseTitle(logTitlesOf(session, facts, catchup), ours);
    const isRetitled = session === log.tip && title !== asText(ours?.title);
    isAhead ||= !ours || !isEmpty(catchup) || hasMoreUsage(session, ours) || hasNewCall(session, ours) || isRetitled;
  }
  return isAhead ? { kind: "ahead", catchups, turnsUndone } : { kind: "same" };
}
