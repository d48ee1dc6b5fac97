/**
 * How an agent's conversation relates to its copy in a target that follows it over time, perhaps from several machines.
 *
 * A source is **level** if nobody else has changed the stored rows since it was last seen with all of them. Then each
 * difference is its own doing: its states win, and what it lacks has vanished, and stays. Any other source may just be
 * behind, and then changes no state. If it is behind and has also moved on, the two have parted.
 */
import {
  asNumber,
  chainOf,
  hasMoreUsage,
  type SaveSnapshot,
  type SessionRecord,
  type StoreReader,
  undoMarksOf,
} from "@turnkeep/core/internal";
import { catchupOf, isEmpty, marksStillTrue, NO_FACTS, type Sides, turnsUndoneIn } from "../owned/catchup.js";
import { type LogEntry, nameOf, type Pages, pairRows } from "../owned/pairs.js";
import { replacedTail } from "../owned/replaced.js";
import { type Catchup, noChanges, type Relation } from "../relation.js";
import type { Following, Source } from "../source.js";
import { type Alignment, align } from "./align.js";
import { completeDetails } from "./details.js";
import { type Signs, signsOf } from "./signs.js";

interface Followed {
  source: Source;
  /** The source's own ids, where the snapshot has those of a copy. */
  ids: string[];
  following: Following;
}

/** One session on both sides. */
interface Paired extends Sides, Alignment, Signs {
  offered: SessionRecord;
  stored: SessionRecord | undefined;
  pages: [home: Pages, log: Pages];
}

function changedAmong({ home, log }: Sides): LogEntry | undefined {
  const slots = new Set(home.flatMap(({ isPaired, slot }) => (isPaired ? [] : [slot])));
  return log.find((theirs) => !theirs.home && theirs.state !== "undone" && slots.has(theirs.slot));
}

/** Two conversations can have one id. They then share no row, and began at different times. */
function isAnother({ offered, stored, log, facts }: Paired, isLevel: boolean): boolean {
  if (!stored || (facts.isRestarted && isLevel) || log.some(({ reading }) => reading === "same")) return false;
  return asNumber(stored.started_at) !== asNumber(offered.started_at);
}

class Comparison {
  constructor(
    private readonly reader: StoreReader,
    private readonly log: SaveSnapshot,
    private readonly followed: Followed,
    private readonly isLevel: boolean,
  ) {}

  async pair(index: number): Promise<Paired> {
    const { reader, log, followed, isLevel } = this;
    const offered = log.sessions[index] as SessionRecord;
    const { id } = offered;
    const pages: Paired["pages"] = [() => reader.rows(id, "full"), () => log.storedRows(index)];
    const facts = followed.source.factsOf?.(followed.ids[index] ?? id) ?? NO_FACTS;
    const sides = { id, facts, ...(await pairRows(...pages)) };
    const inPlace = sides.log.filter(({ home, slot }) => home?.slot === slot);
    const alignment =
      followed.source.rewritesSessions && inPlace.length < sides.home.length
        ? await align(sides, ...pages, isLevel ? followed.following.sightingOf(id) : undefined)
        : { changed: changedAmong(sides), replaced: replacedTail(sides.home, sides.log, facts), retired: [] };
    // A row that has passed through an old Hermes has lost its kind, for which that has no column.
    for (const theirs of followed.source.rewritesSessions ? sides.log : []) theirs.kind ??= theirs.home?.kind;
    const stored = await reader.session(id);
    return { ...sides, ...alignment, ...signsOf(sides, followed.following.sightingOf(id)), offered, stored, pages };
  }

  /** A source that is behind may still have rows that the target never got, such as those that a snapshot leaves out. */
  async catchupBehind(paired: Paired): Promise<Catchup> {
    const lastPair = paired.log.findLastIndex((theirs) => theirs.home);
    const isWanted = ({ place }: LogEntry): boolean => place < lastPair || !paired.stored;
    const { held, merge } = await catchupOf(paired, paired.pages[1], isWanted);
    return merge?.added.size ? { ...noChanges(), held, merge } : { ...noChanges(), held: paired.log.length };
  }

  async catchup(paired: Paired): Promise<Catchup> {
    const { isLevel, followed } = this;
    const catchup = await catchupOf(paired, paired.pages[1], () => true);
    const { states } = catchup;
    // Hermes never takes an archived row into the context again, and a copy from before a compaction is just older.
    if (followed.source.rewritesSessions || !(isLevel || paired.hasMoved)) {
      const archived = new Set(paired.home.flatMap(({ state, rowId }) => (state === "archived" ? [rowId] : [])));
      states.live = states.live.filter((rowId) => !archived.has(rowId));
    }
    for (const { rowId } of isLevel ? paired.replaced : []) states.undone.push(rowId);
    for (const { rowId } of paired.retired) states.archived.push(rowId);
    await completeDetails(paired, paired.pages, catchup.completed, isLevel);
    return catchup;
  }

  hasNewRecord({ id, offered, stored }: Paired): boolean {
    const { following } = this.followed;
    if (!stored || following.sightingOf(id)) return !stored || following.hasNewRecord(id);
    // A machine that is seen only now may have an old title. One that has only been renamed has the newest.
    const isRetitled = offered.title !== stored.title && (!stored.title || following.hasChangedAtPath?.(id));
    return hasMoreUsage(offered, stored) || Boolean(offered.title && isRetitled);
  }
}

export async function relateFollowed(reader: StoreReader, log: SaveSnapshot, followed: Followed): Promise<Relation> {
  const { following } = followed;
  const ids = log.sessions.map(({ id }) => id);
  const known: string[] = [];
  for (const id of ids) if (await reader.link(id)) known.push(id);
  const newest = known.at(-1);
  if (newest === undefined) return { kind: "new" };
  const chain = await chainOf(reader, newest);
  const later = chain.slice(chain.indexOf(newest) + 1);
  const revisions = new Map<string, string>();
  for (const id of [...known, ...later]) revisions.set(id, await reader.revision(id));
  const isLevel = [...revisions].every(([id, revision]) => following.sightingOf(id)?.revision === revision);

  const comparison = new Comparison(reader, log, followed, isLevel);
  const sessions: Paired[] = [];
  for (const index of ids.keys()) {
    const paired = await comparison.pair(index);
    if (isAnother(paired, isLevel)) return { kind: "apart", where: `another conversation has the id '${paired.id}'` };
    if (paired.changed) return { kind: "apart", where: `they part at ${nameOf(paired.id, paired.changed)}` };
    sessions.push(paired);
  }
  // An earlier session that only the source has kept is no move of its own.
  const hasMoved = sessions.slice(ids.indexOf(known[0] ?? newest)).some((paired) => paired.hasMoved);
  const isBehind = isLevel
    ? !hasMoved && sessions.some((paired) => paired.isOlder)
    : later.length > 0 || sessions.some((paired) => paired.isBehind);
  if (isBehind && hasMoved) return { kind: "apart", where: "each has a turn that the other lacks or has undone" };

  const catchups = new Map<string, Catchup>();
  let [isAhead, turnsUndone] = [false, 0];
  for (const [index, paired] of sessions.entries()) {
    const catchup = await (isBehind ? comparison.catchupBehind(paired) : comparison.catchup(paired));
    catchups.set(paired.id, catchup);
    const remembered = undoMarksOf(paired.stored);
    catchup.marks = remembered.length > 0 ? await marksStillTrue(remembered, log, index) : undefined;
    // A saved file has told of an undo. The agent may reverse that, but a machine that is seen only now may just be old.
    if (catchup.marks && catchup.marks.length < remembered.length && !following.sightingOf(paired.id))
      return { kind: "apart", where: "it has a turn that was undone elsewhere" };
    isAhead ||= !isEmpty(catchup) || (!isBehind && comparison.hasNewRecord(paired));
    const replaced = isLevel ? paired.replaced.filter(({ role, kind }) => role === "user" && !kind) : [];
    if (!isBehind) turnsUndone += turnsUndoneIn(paired) + replaced.length;
  }
  if (isAhead) return { kind: "ahead", catchups, turnsUndone, onlyMarks: isBehind };
  return isBehind ? { kind: "behind", where: "another source has gone on" } : { kind: "same", revisions };
}
