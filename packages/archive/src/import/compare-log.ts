/**
 * How an agent's log relates to its last import. Unlike a snapshot, a log says which rows were rewound, and may have
 * been read while an answer was half written. So it can mark rows as undone, and complete an answer.
 */
import {
  asNumber,
  asText,
  hasMoreUsage,
  partsOf,
  ROTATED,
  type Row,
  rowState,
  type SaveSnapshot,
  type StoreReader,
  textOf,
  toolCallsOf,
} from "@turnkeep/core";
import { isSameRow, placeOf, RowQueue, sameValue } from "../row-comparison.js";
import { type Catchup, noChanges, type Relation } from "./compare.js";

function isStartOf(stored: Row, whole: Row): boolean {
  const [calls, all] = [toolCallsOf(stored), toolCallsOf(whole)];
  return (
    stored.role === "assistant" &&
    whole.role === "assistant" &&
    stored.timestamp === whole.timestamp &&
    textOf(partsOf(whole.content)).startsWith(textOf(partsOf(stored.content))) &&
    (asText(whole.reasoning) ?? "").startsWith(asText(stored.reasoning) ?? "") &&
    calls.every((call, at) => call.id === all[at]?.id && call.arguments === all[at]?.arguments)
  );
}

async function compare(id: string, log: RowQueue, stored: RowQueue, hasNewCounts: boolean): Promise<Relation> {
  const catchup: Catchup = { ...noChanges(), ofStoredRows: true };
  const ahead = (): Relation =>
    revived ? { kind: "apart", where: revived } : { kind: "ahead", catchups: new Map([[id, catchup]]) };
  let revived: string | undefined;
  let isChanged = hasNewCounts;
  let ours = await stored.next();
  for (let theirs = await log.next(); theirs; theirs = await log.next()) {
    if (!ours) return ahead();
    const [place, state, rowId] = [placeOf(id, log.taken, theirs), rowState(theirs), asNumber(ours.id) ?? 0];
    const isSame = isSameRow(theirs, ours, { ignoreTime: false }) && sameValue(theirs.reasoning, ours.reasoning);
    catchup.held++;
    if (!isSame && isStartOf(theirs, ours)) return { kind: "behind", where: `the log ends inside ${place}` };
    if (!isSame && !isStartOf(ours, theirs)) {
      // A home that got the conversation through a snapshot never had its undone rows.
      if (state === "undone") continue;
      return { kind: "apart", where: `they part at ${place}` };
    }
    if (rowState(ours) === "undone" && state !== "undone") revived ??= `${place} was undone in the home`;
    if (!isSame) catchup.completed.set(rowId, theirs);
    if (rowState(ours) !== state) catchup.states[state].push(rowId);
    isChanged ||= !isSame || rowState(ours) !== state;
    ours = await stored.next();
  }
  if (ours) return { kind: "behind", where: `the log ends before ${placeOf(id, stored.taken, ours)}` };
  return isChanged ? ahead() : { kind: "same" };
}

export async function relateLog(reader: StoreReader, log: SaveSnapshot): Promise<Relation> {
  const { id } = log.tip;
  const link = await reader.link(id);
  if (!link) return { kind: "new" };
  await reader.narrowTo([id]);
  // An agent may write a turn's tokens and cost after its last row.
  const hasNewCounts = link.endReason !== ROTATED && hasMoreUsage(log.tip, await reader.session(id));
  const relation = await RowQueue.pair(log.storedRows(0), reader.rows(id, "full"), (theirs, ours) =>
    compare(id, theirs, ours, hasNewCounts),
  );
  return relation.kind === "ahead" && link.endReason === ROTATED
    ? { kind: "apart", where: `the home has rotated session '${id}'` }
    : relation;
}
