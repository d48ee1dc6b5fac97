/** How a conversation in a saved file relates to the stored one with the same ids. */
import {
  asNumber,
  chainOf,
  eachStoredRow,
  formatCount,
  isSameRow,
  madeUpTime,
  messageKeyOf,
  placeOf,
  plural,
  type Row,
  RowQueue,
  readSnapshot,
  rowState,
  type SaveSnapshot,
  type StoreReader,
  titleOf,
} from "@turnkeep/core";
import { type Catchup, noChanges, type Relation } from "../relation.js";

export interface Incoming {
  snapshot: SaveSnapshot;
  /** Whether the session at this place in the snapshot has made-up times. */
  isTimeless(index: number): boolean;
}

interface Findings extends Catchup {
  /** The first sign that the store has moved on, that the file has, and that they conflict. */
  behind?: string;
  ahead?: string;
  apart?: string;
}

async function compareRows(
  id: string,
  file: RowQueue,
  stored: RowQueue,
  ignoreTime: (stored: Row, number: number) => boolean,
): Promise<Findings> {
  const found: Findings = noChanges();
  for (let theirs = await file.next(); theirs; theirs = await file.next()) {
    const place = (): string => placeOf(id, file.taken, theirs);
    let ours = await stored.next();
    if (!ours)
      return found.behind ? { ...found, apart: found.behind } : { ...found, ahead: `the file goes on at ${place()}` };
    // Hermes' own saves skip archived rows, so the row may still come.
    for (; !isSameRow(theirs, ours, { ignoreTime: ignoreTime(ours, stored.taken) }); ) {
      found.behind ??= `they part at ${place()}`;
      ours = await stored.next();
      if (!ours) return { ...found, apart: found.behind };
    }
    found.held++;
    if (rowState(ours) === rowState(theirs)) continue;
    if (rowState(ours) === "archived") found.behind ??= `${place()} has been archived in the home`;
    else {
      found.ahead ??= `${place()} is still live in the home`;
      found.states.archived.push(asNumber(ours.id) ?? 0);
    }
  }
  if (await stored.next())
    found.behind ??= `the file ends after ${plural(file.taken, "message")} of session '${id}', and the home goes on`;
  return found;
}

/** The first of the file's further rows that the user took back in the store. */
async function findUndone(
  stored: SaveSnapshot,
  incoming: Incoming,
  catchups: Map<string, Catchup>,
): Promise<string | undefined> {
  if (stored.counts.undone === 0) return undefined;
  const ignoreTime = incoming.snapshot.sessions.some((_, index) => incoming.isTimeless(index));
  const keyOf = (row: Row): number => messageKeyOf(row, { ignoreTime });
  const undone = new Set<number>();
  for (const index of stored.sessions.keys()) {
    await eachStoredRow(stored, index, (row, isKept) => {
      if (!isKept) undone.add(keyOf(row));
    });
  }
  for (const [index, { id }] of incoming.snapshot.sessions.entries()) {
    let number = 0;
    for await (const page of incoming.snapshot.rows(index)) {
      for (const row of page) {
        if (++number > (catchups.get(id)?.held ?? 0) && undone.has(keyOf(row)))
          return `${placeOf(id, number, row)} was undone in the home`;
      }
    }
  }
  return undefined;
}

export async function relateSaved(reader: StoreReader, incoming: Incoming): Promise<Relation> {
  const { snapshot } = incoming;
  const ids = snapshot.sessions.map(({ id }) => id);
  const shared: string[] = [];
  for (const id of ids) if (await reader.link(id)) shared.push(id);
  const [first] = shared;
  if (first === undefined) return { kind: "new" };

  const chain = await chainOf(reader, first);
  // Sessions that were imported one by one are not linked yet. Each still has to agree with the file.
  const unlinked = shared.filter((id) => !chain.includes(id));
  const stored = await readSnapshot(reader, [...chain, ...unlinked]);
  const catchups = new Map<string, Catchup>();
  const all: Omit<Findings, keyof Catchup> = {};
  for (const id of shared) {
    const startedAt = (await reader.link(id))?.startedAt ?? 0;
    const ours = stored.rows(stored.sessions.findIndex((session) => session.id === id));
    const { behind, ahead, apart, ...catchup } = await RowQueue.pair(
      snapshot.rows(ids.indexOf(id)),
      ours,
      (file, home) =>
        compareRows(
          id,
          file,
          home,
          (row, number) => incoming.isTimeless(ids.indexOf(id)) || row.timestamp === madeUpTime(startedAt, number),
        ),
    );
    if (apart) return { kind: "apart", where: apart };
    all.behind ??= behind;
    all.ahead ??= ahead;
    catchups.set(id, catchup);
  }
  if (!ids.includes(chain.at(-1) ?? "")) all.behind ??= `the home goes on in session '${chain.at(-1)}'`;
  if (unlinked.length > 0) all.ahead ??= `the file links session '${unlinked[0]}' to its parent`;
  if (shared.length < ids.length)
    all.ahead ??= `the file has ${formatCount(ids.length - shared.length)} more of its sessions`;

  if (all.behind)
    return all.ahead
      ? { kind: "apart", where: `${all.behind}, but ${all.ahead}` }
      : { kind: "behind", where: all.behind };
  if (!all.ahead) return { kind: "same", title: titleOf(stored.sessions) };
  if (snapshot.notes.redacted && !stored.notes.redacted) return { kind: "apart", where: all.ahead };
  const undone = await findUndone(stored, incoming, catchups);
  return undone ? { kind: "apart", where: undone } : { kind: "ahead", catchups };
}
