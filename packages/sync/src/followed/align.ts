/**
 * Pairs the rows of a Hermes session that has lost some. Its compactions leave several equal rows of one message, so
 * only their order tells which of them are gone. An edit writes the rows before it again: with new ids, in old releases
 * with new times, and with results as short as the model last saw them.
 */
import {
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

interface Traits {
  id: Row["id"];
  essence: number;
  /** What it says, whenever that was. */
  words: number;
  weight: number;
  isPrompt: boolean;
  isSummary: boolean;
}

async function traitsOf(pages: Pages): Promise<Traits[]> {
  const all: Traits[] = [];
  await eachRow(pages, (row) => {
    const text = readRowText(row);
    all.push({
      id: row.id,
      essence: essenceOf(row),
      words: fingerprint(JSON.stringify([sayingOf(row, text), row.content || ""])),
      weight: weightOf(row.content),
      isPrompt: isPrompt(row),
      isSummary: text.summary !== undefined,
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
  readonly #restamped = new Set<LogEntry>();
  readonly #changed: LogEntry[] = [];

  constructor(
    private readonly sides: Sides,
    private readonly ours: Traits[],
    private readonly theirs: Traits[],
    private readonly isLevel: boolean,
  ) {
    for (const entry of sides.home.toReversed()) {
      const { essence, words, isSummary } = ours[entry.place] as Traits;
      listUnder(this.#equals, isSummary ? words : essence, entry);
    }
  }

  /** Only a source that has had all the stored rows can be told by their states which of them it still has. */
  #equalOf({ place, state }: LogEntry): HomeEntry | undefined {
    const { essence, words, isSummary } = this.theirs[place] as Traits;
    const equals = this.#equals.get(isSummary ? words : essence) ?? [];
    while ((equals.at(-1)?.place ?? this.#next) < this.#next) equals.pop();
    const inState = (wanted: RowState): HomeEntry | undefined => equals.findLast((ours) => ours.state === wanted);
    return (this.isLevel ? (inState(state) ?? inState("live") ?? inState("archived")) : undefined) ?? equals.at(-1);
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

  /** `before` is the row that an unequal reading had been paired with. */
  take(theirs: LogEntry, before: HomeEntry | undefined): void {
    let [ours, reading] = [this.#equalOf(theirs), theirs.reading];
    // After a new row, one with the words of a stored row is new too.
    const isInStep = theirs.place === 0 || this.sides.log[theirs.place - 1]?.home;
    const near = isInStep ? this.#inPlaceOf(theirs) : undefined;
    const [stored, offered] = [this.ours[near?.place ?? -1], this.theirs[theirs.place] as Traits];
    if (ours) reading = "same";
    else if (before && before.place >= this.#next && before.slot === theirs.slot && reading !== "same") ours = before;
    else if (near && stored) {
      const isPruned = near.slot === theirs.slot && stored.id !== offered.id && offered.weight <= stored.weight;
      if (stored.words === offered.words && near.slot !== theirs.slot) this.#restamped.add(theirs);
      if (stored.words === offered.words || (isPruned && !offered.isPrompt)) [ours, reading] = [near, "home"];
      else if (near.slot === theirs.slot) this.#changed.push(theirs);
    }
    theirs.reading = undefined;
    if (!ours || !reading) return;
    pair(theirs, ours, reading);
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

  finish(): Alignment {
    this.#freeRetriedPrompt();
    const { home, log } = this.sides;
    const lastPair = log.findLastIndex((theirs) => theirs.home);
    const gone = home.filter(({ isPaired, state }) => !isPaired && state === "live");
    const firstLost = gone.find(({ place }) => place >= this.#next && this.ours[place]?.isPrompt);
    const firstNew = log.slice(lastPair + 1).find(({ role }) => role === "user" || role === "assistant");
    const from = (firstNew && this.theirs[firstNew.place]?.isPrompt ? firstLost?.place : undefined) ?? home.length;
    const lastRetiring = log.findLastIndex(({ state, place }) => state === "archived" || this.theirs[place]?.isSummary);
    const until = lastRetiring < 0 ? 0 : (log.slice(lastRetiring).find((theirs) => theirs.home)?.home?.place ?? from);
    return {
      changed: this.#changed.find(({ place }) => place < lastPair),
      replaced: gone.filter(({ place }) => place >= from),
      retired: gone.filter(({ place }) => place < until),
    };
  }
}

/** Pairs the rows anew. `isLevel` says that the source has had every stored row. */
export async function align(sides: Sides, homePages: Pages, logPages: Pages, isLevel: boolean): Promise<Alignment> {
  const aligner = new Aligner(sides, await traitsOf(homePages), await traitsOf(logPages), isLevel);
  for (const ours of sides.home) ours.isPaired = false;
  for (const theirs of sides.log) {
    const before = theirs.home;
    theirs.home = undefined;
    aligner.take(theirs, before);
  }
  return aligner.finish();
}
