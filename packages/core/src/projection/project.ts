/**
 * The projection: from stored rows to what the user saw.
 *
 * Hermes never moves a row. To compact, it retires the whole context and writes a new one: copies of the first few
 * messages (the head), a summary, and copies of the last few (the tail). To undo, it marks the rows of the current
 * context and no others. After four turns, a compaction and an undo of the last turn, the rows are:
 *
 *     Q1 A1 Q2 A2 Q3 A3 Q4 A4   Q1 A1 [summary] Q3 A3   Q4 A4
 *     └─────── archived ────┘   └─────── live ──────┘   undone
 *
 * Live rows alone lose Q2. Live and archived rows show Q1 and Q3 twice and bring Q4 back. The right answer needs to
 * know which rows are the same message, and that is all that the projection works out:
 *
 * 1. `outline.ts` reduces each row to its state, its time and what it says (`saying.ts`, `own-text.ts`).
 * 2. `same-time.ts` finds the copies that kept their timestamp.
 * 3. `runs.ts` and `restamped.ts` infer those that did not.
 * 4. Here, each message gets the fate of its newest copy:
 *    - If that is undone, so is the message, and none of its rows is kept. An import would bring it back.
 *    - If not, an older undone row was only superseded, as editing a prompt does. It counts as archived, so that
 *      the message keeps its place.
 *    - An undo can take a summary with it and leave the head. Where only that summary shows the head to be copies,
 *      a blank one stays in its place. Otherwise the conversation would open twice after an import.
 *
 * A snapshot holds every kept row. A transcript shows each message once, as its first row has it, because later
 * copies may be pruned. Wherever the evidence is unclear, a row counts as a message of its own: a turn shown twice is
 * a blemish, and a turn lost is a fault.
 */
import type { RowState } from "../rows.js";
import { Messages } from "./messages.js";
import { NONE, type Outline, Trait } from "./outline.js";
import { RestampedCopies } from "./restamped.js";
import { findRuns } from "./runs.js";
import { findSameTimeCopies } from "./same-time.js";

const Fate = { live: 1, archived: 2, shown: 4, divider: 8, inContext: 16, blanked: 32 } as const;

export interface ConversationCounts extends Record<RowState, number> {
  /** What a transcript shows. The counts by state are of rows. */
  messages: number;
  prompts: number;
  compactions: number;
  lastMessageAt: number | undefined;
}

interface Grouping {
  messages: Messages;
  /** Summary rows that get no divider, because an earlier row has the same summary. */
  repeatedSummaries: Set<number>;
  /** Summary rows without which some kept, restamped copy would pass for a message of its own. */
  neededSummaries: Set<number>;
}

function groupIntoMessages(outline: Outline): Grouping {
  const copied = findSameTimeCopies(outline);
  const { runs, repeated: repeatedSummaries } = findRuns(outline, copied);
  const unmatched = runs.map((run) => [...run.head, ...run.tail].filter((row) => copied[row] === NONE));

  const messages = new Messages(outline);
  const restamped = new RestampedCopies(outline, copied, messages, runs);
  for (let row = 0; row < outline.length; row++) {
    restamped.matchRunAt(row);
    if (messages.add(row, copied[row] ?? NONE) === row) restamped.noteMessage(row);
  }
  const isKeptCopy = (row: number): boolean => copied[row] !== NONE && !messages.isUndone(messages.of(row));
  const neededSummaries = new Set(runs.filter((_, at) => unmatched[at]?.some(isKeptCopy)).map((run) => run.summary));
  return { messages, repeatedSummaries, neededSummaries };
}

/** The fate of each row of an outline. It keeps one byte a row, and lets go of the outline. */
export class Projection {
  readonly counts: ConversationCounts = {
    live: 0,
    archived: 0,
    undone: 0,
    messages: 0,
    prompts: 0,
    compactions: 0,
    lastMessageAt: undefined,
  };
  /** For each stored session, the number of its first row. */
  readonly starts: number[];
  /** The stored sessions that continue a rotation whose summary is gone. */
  readonly bareRotations = new Set<number>();
  readonly #fates: Uint8Array;

  constructor(outline: Outline) {
    const { messages, repeatedSummaries, neededSummaries } = groupIntoMessages(outline);
    this.#fates = new Uint8Array(outline.length);
    this.starts = outline.spans.map((span) => span.start);
    for (const [index, { start, end }] of outline.spans.entries()) {
      const compactionsBefore = this.counts.compactions;
      for (let row = start; row < end; row++) {
        const message = messages.of(row);
        const isUndone = messages.isUndone(message);
        if (isUndone && !neededSummaries.has(row)) {
          this.counts.undone++;
          continue;
        }
        if (isUndone) this.#mark(row, Fate.blanked);
        const isLive = !isUndone && outline.has(row, Trait.live);
        this.#mark(row, isLive ? Fate.live : Fate.archived);
        this.counts[isLive ? "live" : "archived"]++;
        if (isLive && index === outline.spans.length - 1) this.#mark(message, Fate.inContext);
        if (!isUndone && message === row && outline.has(row, Trait.visible)) this.#show(outline, row);
        if (outline.summaries.has(row) && !repeatedSummaries.has(row)) {
          this.#mark(row, Fate.divider);
          this.counts.compactions++;
        }
      }
      if (index > 0 && this.counts.compactions === compactionsBefore) {
        this.bareRotations.add(index);
        this.counts.compactions++;
      }
    }
  }

  #show(outline: Outline, row: number): void {
    const { counts } = this;
    this.#mark(row, Fate.shown);
    counts.messages++;
    if (outline.has(row, Trait.prompt)) counts.prompts++;
    if (outline.time(row) > (counts.lastMessageAt ?? 0)) counts.lastMessageAt = outline.time(row);
  }

  #mark(row: number, fate: number): void {
    this.#fates[row] = (this.#fates[row] ?? 0) | fate;
  }

  #has(row: number, fate: number): boolean {
    return ((this.#fates[row] ?? 0) & fate) !== 0;
  }

  state(row: number): RowState {
    if (this.#has(row, Fate.live)) return "live";
    return this.#has(row, Fate.archived) ? "archived" : "undone";
  }

  /** Whether the row is kept only to mark a compaction, and must lose all that it says. */
  isBlanked(row: number): boolean {
    return this.#has(row, Fate.blanked);
  }

  /** Whether a transcript shows this row's message here. */
  isShown(row: number): boolean {
    return this.#has(row, Fate.shown);
  }

  /** Whether a transcript puts a divider here, with this row's summary. */
  isDivider(row: number): boolean {
    return this.#has(row, Fate.divider);
  }

  /** For a shown row: whether the model still sees some copy of its message. */
  isInContext(row: number): boolean {
    return this.#has(row, Fate.inContext);
  }
}
