/**
 * Pairs the rows of a Hermes session that has lost some. Its compactions leave several equal rows of one message, so
 * only their order tells which of them are gone. An edit writes the rows before it again: with new ids, in old releases
 * with new times, and with results as short as the model last saw them.
 */
import {
  asText,
  essenceOf,
  fingerprint,
  isPrompt,
  listUnder,
  type Row,
  type RowState,
  readRowText,
  sayingOf,
  weightOf,
} from "@turnkeep/core/internal";
import type { Sides } from "../owned/catchup.js";
import { eachRow, type HomeEntry, type LogEntry, type Pages, pair } from "../owned/pairs.js";
import type { Sighting } from "../source.js";

interface Traits {
  id: Row["id"];
  essence: number;
  /** What it says, whenever that was. */
  words: number;
  weight: number;
  isPrompt: boolean;
  isSummary: boolean;
  /** Kept only for what the user wrote. */
  text: string | undefined;
}

async function traitsOf(pages: Pages): Promise<Traits[]> {
  const all: Traits[] = [];
  await eachRow(pages, (row) => {
    const text = readRowText(row);
    const words = fingerprint(JSON.stringify([sayingOf(row, text), row.content || ""]));
    all.push({
      id: row.id,
      // A summary is long enough to be known by its words alone.
      essence: text.summary === undefined ? essenceOf(row) : words,
      words,
      weight: weightOf(row.content),
      isPrompt: isPrompt(row),
      isSummary: text.summary !== undefined,
      text: row.role === "user" ? asText(row.content) : undefined,
    });
  });
  return all;
}

export interface Alignment {
  /** The first row that was given another text where it stands. */
  changed: LogEntry | undefined;
  /** The live rows that are gone: those that a new prompt has replaced, and those that a compaction has retired. */
  replaced: HomeEntry[];
  retired: HomeEntry[];
}

class Aligner {
  /** The first stored row that may still be paired. */
  #next = 0;
  readonly #equals = new Map<number, HomeEntry[]>();
  /** How many of the offered rows with each essence have yet to be taken. */
  readonly #toCome = new Map<number, number>();
  readonly #restamped = new Set<LogEntry>();
  /** A stored row → the row into which Hermes has joined it, behind an earlier one. */
  readonly #joined = new Map<HomeEntry, LogEntry>();
  readonly #changed: LogEntry[] = [];

  constructor(
    private readonly sides: Sides,
    private readonly ours: Traits[],
    private readonly theirs: Traits[],
    private readonly isLevel: boolean,
  ) {
    for (const entry of sides.home.toReversed()) listUnder(this.#equals, (ours[entry.place] as Traits).essence, entry);
    for (const { essence } of theirs) this.#toCome.set(essence, (this.#toCome.get(essence) ?? 0) + 1);
  }

  /** Only a source that has had all the stored rows can be told by their states which of them it still has. */
  #bestAmong(equals: HomeEntry[], { place, state }: LogEntry): HomeEntry | undefined {
    const inState = (wanted: RowState): HomeEntry | undefined => equals.findLast((ours) => ours.state === wanted);
    const sameId = equals.find(({ rowId }) => rowId === this.theirs[place]?.id);
    if (!this.isLevel)
      return sameId ?? equals.findLast((ours) => state === "undone" || ours.state !== "undone") ?? equals.at(-1);
    return sameId ?? inState(state) ?? inState("live") ?? inState("archived") ?? equals.at(-1);
  }

  /** The stored row that stands where this one does. */
  #inPlaceOf({ state }: LogEntry): HomeEntry | undefined {
    const isPassed = (ours: HomeEntry): boolean =>
      ours.state !== state && (ours.state === "undone" || (this.isLevel && ours.state === "archived"));
    const { home } = this.sides;
    let at = this.#next;
    while (at < home.length && isPassed(home[at] as HomeEntry)) at++;
    return home[at];
  }

  /** The stored rows from `first` on that this row joins with empty lines, as Hermes does with unanswered prompts. */
  #partsOf({ place }: LogEntry, first: HomeEntry): HomeEntry[] {
    let rest = `${this.theirs[place]?.text}\n\n`;
    const parts: HomeEntry[] = [];
    for (let at = first.place; rest !== "" && at < this.ours.length; at++) {
      const [ours, text] = [this.sides.home[at] as HomeEntry, this.ours[at]?.text];
      if (text !== undefined && rest.startsWith(`${text}\n\n`) && ours.state === first.state) {
        parts.push(ours);
        rest = rest.slice(text.length + 2);
      } else if (ours.state !== "undone") break;
    }
    return rest === "" && parts[0] === first ? parts : [];
  }

  /** Pairs a row with the stored ones in its place, if it is what an edit has made of them. */
  #takeAsRewritten(theirs: LogEntry): boolean {
    // After a new row, one with the words of a stored row is new too.
    const isInStep = theirs.place === 0 || this.sides.log[theirs.place - 1]?.home;
    const near = isInStep ? this.#inPlaceOf(theirs) : undefined;
    const [stored, offered] = [this.ours[near?.place ?? -1], this.theirs[theirs.place] as Traits];
    if (!near || !stored || stored.essence === offered.essence) return false;
    const isSameSlot = near.slot === theirs.slot;
    const isPruned = isSameSlot && !offered.isPrompt && stored.id !== offered.id && offered.weight <= stored.weight;
    const [, ...joined] = this.#partsOf(theirs, near);
    if (stored.words !== offered.words && joined.length === 0 && !isPruned) {
      if (isSameSlot) this.#changed.push(theirs);
      return false;
    }
    if (stored.words === offered.words && !isSameSlot) this.#restamped.add(theirs);
    for (const part of joined) this.#joined.set(part, theirs);
    pair(theirs, near, "home");
    this.#next = (joined.at(-1) ?? near).place + 1;
    return true;
  }

  take(theirs: LogEntry): void {
    const { home: before, reading, slot, place } = theirs;
    Object.assign(theirs, { home: undefined, reading: undefined });
    const { id, essence } = this.theirs[place] as Traits;
    const [equals, toCome] = [this.#equals.get(essence) ?? [], this.#toCome.get(essence) ?? 0];
    this.#toCome.set(essence, toCome - 1);
    while ((equals.at(-1)?.place ?? this.#next) < this.#next) equals.pop();
    // The two readings of one row, such as an answer before and after its end.
    const reread = reading !== "same" && before?.slot === slot && before.place >= this.#next ? before : undefined;
    // If there are too few equal rows, they are the copies that were made of this one after it was rewritten.
    const mayBeRewritten = toCome > equals.length && !equals.some(({ rowId }) => rowId === id);
    if (!reread && mayBeRewritten && this.#takeAsRewritten(theirs)) return;
    const equal = this.#bestAmong(equals, theirs);
    const ours = equal ?? reread;
    if (!ours) return;
    pair(theirs, ours, equal || !reading ? "same" : reading);
    this.#next = ours.place + 1;
  }

  /** A retry sends the same prompt again, which then belongs to the new tail. */
  #freeRetriedPrompt(): void {
    const last = this.sides.log.findLast((theirs) => theirs.home);
    const answer = this.sides.home[this.#next];
    if (!last?.home || !this.#restamped.has(last) || !this.theirs[last.place]?.isPrompt) return;
    if (answer?.state !== "live" || this.ours[answer.place]?.isPrompt) return;
    this.#next = last.home.place;
    last.home.isPaired = false;
    Object.assign(last, { home: undefined, reading: undefined });
  }

  finish(lastRowId: number): Alignment {
    this.#freeRetriedPrompt();
    const { home, log } = this.sides;
    const lastPair = log.findLastIndex((theirs) => theirs.home);
    const gone = home.filter((ours) => !ours.isPaired && ours.state === "live" && !this.#joined.has(ours));
    const joinedIn = (state: RowState): HomeEntry[] =>
      [...this.#joined].flatMap(([ours, theirs]) => (ours.state === "live" && theirs.state === state ? [ours] : []));
    const firstLost = gone.find(({ place }) => place >= this.#next && this.ours[place]?.isPrompt);
    const firstNew = log.slice(lastPair + 1).find(({ role }) => role === "user" || role === "assistant");
    const next = this.theirs[firstNew?.place ?? -1];
    // Hermes never gives out an id twice. A prompt with a used one was typed into a restored database, and is no edit.
    const isEdit = next?.isPrompt && Number(next.id) > lastRowId;
    const from = (isEdit ? firstLost?.place : undefined) ?? home.length;
    const lastRetiring = log.findLastIndex(({ state, place }) => state === "archived" || this.theirs[place]?.isSummary);
    const until = lastRetiring < 0 ? 0 : (log.slice(lastRetiring).find((theirs) => theirs.home)?.home?.place ?? from);
    return {
      changed: this.#changed.find(({ place, home: ours }) => !ours && place < lastPair),
      replaced: [...gone.filter(({ place }) => place >= from), ...joinedIn("undone")],
      retired: [...gone.filter(({ place }) => place < until), ...joinedIn("archived")],
    };
  }
}

/** Pairs the rows anew. `level` is the last sighting of a source that has had every stored row. */
export async function align(
  sides: Sides,
  homePages: Pages,
  logPages: Pages,
  level: Sighting | undefined,
): Promise<Alignment> {
  const aligner = new Aligner(sides, await traitsOf(homePages), await traitsOf(logPages), level !== undefined);
  for (const ours of sides.home) ours.isPaired = false;
  for (const theirs of sides.log) aligner.take(theirs);
  return aligner.finish(level?.lastRowId ?? Number.POSITIVE_INFINITY);
}
