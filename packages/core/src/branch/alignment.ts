/**
 * Matches the rows with which a branch opens to the messages of its parent, which are numbered as they are told.
 *
 *     parent   Q1 call result A1 Q2 A2 [summary] Q3 A3 Q4 A4
 *     branch   Q1             A1       [summary] Q3 A3 │ Q5 A5
 *     shown    Q1 call result A1 Q2 A2 [summary] Q3 A3 │ Q5 A5
 *
 * A copy that the parent cannot account for ends the match, and the branch's own rows are shown from there on.
 */
import type { ToldRow } from "../projected.js";
import { NONE, Trait } from "../projection/outline.js";
import type { InheritedRows } from "../projection/project.js";
import { isMessage, type Likeness } from "./opening.js";
import { type Candidate, CLOCK_SLACK, Parent } from "./parent.js";

/** The last of the candidates that stands before a number. They are in order. */
function lastBefore(candidates: Candidate[], before: number): Candidate | undefined {
  let [low, high] = [0, candidates.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((candidates[middle]?.number ?? before) < before) low = middle + 1;
    else high = middle;
  }
  return candidates[low - 1];
}

export interface Selection {
  /** For each row of the parent: 0 if the branch leaves it out, else 1, or 2 if its model still sees the message. */
  marks: Uint8Array;
  size: number;
  messages: number;
  prompts: number;
  compactions: number;
  lastMessageAt: number | undefined;
}

export class Alignment {
  /** How many of the branch's first rows are copies that the parent accounts for. */
  covered = 0;
  readonly #parent: Parent;
  #originals: (Candidate | undefined)[] = [];

  private constructor(
    private readonly opening: Likeness[],
    private readonly startedAt: number,
    private readonly isSettled: boolean,
  ) {
    this.#parent = new Parent(opening, startedAt);
  }

  /** With `isSettled`, the rows are a part that was chosen before, and the whole opening is covered. */
  static async of(
    opening: Likeness[],
    told: AsyncIterable<ToldRow[]>,
    startedAt: number,
    isSettled: boolean,
  ): Promise<Alignment> {
    const alignment = new Alignment(opening, startedAt, isSettled);
    await alignment.#parent.read(told);
    alignment.covered = isSettled ? opening.length : alignment.#countCovered();
    // Where texts repeat and times do not tell, an undone message is the last resort.
    alignment.#originals = alignment.#match(true) ?? alignment.#match(false) ?? [];
    return alignment;
  }

  get inheritedRows(): InheritedRows {
    const summaries = this.opening.flatMap(({ summary = 0 }) => (this.#parent.byKey.has(summary) ? [summary] : []));
    return { count: this.covered, summaries: new Set(summaries) };
  }

  /** The latest time among the covered rows. Every row after them is later. */
  get until(): number {
    return this.opening.slice(0, this.covered).reduce((latest, { time }) => Math.max(latest, time), 0);
  }

  #candidatesOf(row: Likeness, keptOnly: boolean): Candidate[] {
    const { byKey, keptByKey, byKeyAndTime } = this.#parent;
    const sameTime = byKeyAndTime.get(`${row.key} ${row.time}`);
    const mayBeNew = row.time < this.startedAt && row.time > this.startedAt - CLOCK_SLACK;
    return sameTime ?? (mayBeNew && isMessage(row) ? [] : ((keptOnly ? keptByKey : byKey).get(row.key) ?? []));
  }

  #countCovered(): number {
    const { opening } = this;
    const { closing } = this.#parent;
    let [covered, latest] = [0, Number.NEGATIVE_INFINITY];
    for (const [at, row] of opening.entries()) {
      const isFound = this.#candidatesOf(row, false).length > 0;
      if (!isFound && row.key !== 0) break;
      latest = Math.max(latest, row.time);
      const mayEnd = isFound && (row.time < this.startedAt || closing.has(row.key));
      if (mayEnd && !((opening[at + 1]?.time ?? Number.NaN) <= latest)) covered = at + 1;
    }
    return covered;
  }

  /** Row → the earlier row that it repeats, where no time of the parent's tells what the two copy. */
  #repeats(): Map<number, number> {
    const [repeats, firsts] = [new Map<number, number>(), new Map<string, number>()];
    for (const [at, { key, time }] of this.opening.slice(0, this.covered).entries()) {
      const name = `${key} ${time}`;
      const first = firsts.get(name);
      if (first !== undefined) repeats.set(at, first);
      else if (time < this.startedAt && !this.#parent.byKeyAndTime.has(name)) firsts.set(name, at);
    }
    return repeats;
  }

  /** From the end, each row copies the nearest match. With `keptOnly`, undefined unless that explains every row. */
  #match(keptOnly: boolean): (Candidate | undefined)[] | undefined {
    const originals = new Array<Candidate | undefined>(this.covered);
    const repeats = this.#repeats();
    let before = Number.POSITIVE_INFINITY;
    for (let at = this.covered - 1; at >= 0; at--) {
      const row = this.opening[at];
      if (!row || row.key === 0 || repeats.has(at)) continue;
      const candidates = this.#candidatesOf(row, keptOnly);
      const nearest = lastBefore(candidates, before);
      if (keptOnly && !nearest && isMessage(row)) return undefined;
      originals[at] = nearest ?? candidates.at(-1);
      if (isMessage(row)) before = originals[at]?.number ?? before;
    }
    for (const [at, first] of repeats) originals[at] = originals[first];
    return originals;
  }

  /**
   * The parent's messages that the branch copied, each with its last copy. One that the parent has undone stays,
   * since the undo may have come after the branch, unless it was revived. Hermes revives a turn by copying the row that
   * a rotation left live, and then goes on with the summary and the tail that no longer have it.
   */
  #copies(): { copies: Map<number, number>; hasRevived: boolean } {
    const copies = new Map<number, number>();
    for (const [at, original] of this.#originals.entries()) if (original) copies.set(original.number, at);
    const lastSummary = this.opening
      .slice(0, this.covered)
      .findLastIndex(({ summary }) => summary !== undefined && this.#parent.keptByKey.has(summary));
    const all = copies.size;
    for (const [number, at] of copies) {
      const isLeftOver = this.#parent.leftOver.has(number) && at < lastSummary;
      if (isLeftOver || this.#parent.undoneEarlier.has(number)) copies.delete(number);
    }
    return { copies, hasRevived: copies.size < all };
  }

  /** The places of the covered rows whose messages no transcript of the branch shows: Hermes revived them. */
  get revived(): number[] {
    const { copies } = this.#copies();
    return this.opening
      .slice(0, this.covered)
      .flatMap((row, at) => (isMessage(row) && !copies.has(this.#originals[at]?.number ?? NONE) ? [at] : []));
  }

  /** Whether the branch's own copy lacks nothing, and holds nothing too much. A compaction prunes what it carries. */
  get isNeedless(): boolean {
    const { copies, hasRevived } = this.#copies();
    const isWhole = this.opening
      .slice(0, this.covered)
      .every(
        ({ key, says, summary }, at) => key === 0 || (summary === undefined && this.#originals[at]?.says === says),
      );
    return !hasRevived && isWhole && this.atStart.size === copies.size;
  }

  /** What the branch began with, before it undid anything. */
  get atStart(): Selection {
    return this.select({ isKept: () => true, isInContext: () => true });
  }

  /** The parent's rows up to the branch point, without those that the branch has undone. */
  select(branch: { isKept(at: number): boolean; isInContext(at: number): boolean }): Selection {
    const parent = this.#parent;
    const { copies } = this.#copies();
    const marks = new Uint8Array(parent.traits.length);
    const selection: Selection = { marks, size: 0, messages: 0, prompts: 0, compactions: 0, lastMessageAt: undefined };
    const undoneSince = new Set<number>();
    let end = this.isSettled ? marks.length : NONE;
    for (const [at, original] of this.#originals.entries()) {
      if (!original || !copies.has(original.number)) continue;
      const isOnlySummary = !isMessage(this.opening[at] ?? original);
      if (isOnlySummary && isMessage(original)) continue;
      for (const number of [...(original.joined ?? []), original.number]) {
        if (!branch.isKept(at)) undoneSince.add(number);
        else marks[number] = Math.max(marks[number] ?? 0, branch.isInContext(at) ? 2 : 1);
      }
      if (isOnlySummary) continue;
      // A summary that shares this row is told apart from it, after the tail.
      const divider = parent.byKey.get(this.opening[at]?.summary ?? 0)?.at(-1);
      if (divider && !isMessage(divider) && branch.isKept(at)) marks[divider.number] ||= 1;
      end = Math.max(end, original.number);
      if (branch.isKept(at)) selection.lastMessageAt = Math.max(original.time, selection.lastMessageAt ?? 0);
    }
    // A turn that failed ends in calls, which the copy may lack.
    while (end !== NONE && end >= parent.lastText && end < parent.lastRow && parent.has(end + 1, Trait.toolUse)) end++;
    while (end !== NONE && parent.has(end + 1, Trait.result)) end++;

    // The copy may have no calls, so they share the fate of the message before them.
    let before = NONE;
    for (const [number, entries] of parent.entries.entries()) {
      const isUndone = parent.has(number, Trait.undone);
      const follows = parent.has(number, Trait.toolUse) && !copies.has(number);
      const isKept = isUndone
        ? follows && Boolean(marks[before]) && !parent.undoneEarlier.has(number)
        : !(follows && undoneSince.has(before));
      if (undoneSince.has(number)) marks[number] = 0;
      else if (number <= end && isKept) marks[number] ||= 1;
      if (!follows && parent.has(number, Trait.visible)) before = number;
      if (!marks[number]) continue;
      selection.size++;
      selection.messages += entries;
      selection.prompts += Number(parent.has(number, Trait.prompt));
      selection.compactions += Number(parent.summaries.has(number));
    }
    return selection;
  }
}
