/** A parent's transcript, with details only of the rows that a branch's opening may copy. */
import { listUnder } from "../lists.js";
import type { ToldRow } from "../projected.js";
import { NONE, Trait } from "../projection/outline.js";
import { isMessage, type Likeness, likenessOf, mayBeRestamped } from "./opening.js";

/** A new prompt may carry a chat platform's time, which can lie a little before the start of its session. */
export const CLOCK_SLACK = 5;
/** How many readings of a joined row are followed at once. */
const MOST_JOINS = 16;

/** A row of the parent. Rows are numbered as they are told. */
export interface Candidate extends Likeness {
  number: number;
  /** The prompts that the copy has joined to the front of this one. */
  joined?: number[];
}

/** A joined row of the opening, of which the first parts have been found. */
interface Join {
  copy: Likeness;
  rest: string;
  parts: number[];
}

export class Parent {
  /** For each row: its traits, among them whether its message is undone. */
  readonly traits: number[] = [];
  readonly entries: number[] = [];
  readonly summaries = new Set<number>();
  /** The rows that were certainly undone before the branch began. */
  readonly undoneEarlier = new Set<number>();
  /** The rows that a rotation left live, and whose messages may have been undone before the branch began. */
  readonly leftOver = new Set<number>();
  readonly byKey = new Map<number, Candidate[]>();
  readonly keptByKey = new Map<number, Candidate[]>();
  readonly byKeyAndTime = new Map<string, Candidate[]>();
  /** The keys of the rows in which a whole copy can end. */
  readonly closing = new Set<number>();
  /** The last row from before the branch began, and the last of those that is kept and is no call or result. */
  lastRow = NONE;
  lastText = NONE;
  readonly #wanted: Set<number>;
  /** Time → the opening's rows that may be joined from several. */
  readonly #mayBeJoined = new Map<number, Likeness[]>();
  /** Those of the opening's rows that may be joined, and whose time says nothing of their first part. */
  readonly #timeless: Likeness[];
  #joins: Join[] = [];

  constructor(
    opening: Likeness[],
    private readonly startedAt: number,
  ) {
    this.#wanted = new Set(opening.flatMap(({ key, summary = 0 }) => [key, summary]).filter(Boolean));
    const mayBeJoined = opening.filter(({ prompt }) => prompt?.includes("\n\n"));
    for (const row of mayBeJoined) if (!mayBeRestamped(row)) listUnder(this.#mayBeJoined, row.time, row);
    this.#timeless = mayBeJoined.filter(mayBeRestamped).slice(-MOST_JOINS);
  }

  async read(told: AsyncIterable<ToldRow[]>): Promise<void> {
    for await (const page of told) for (const row of page) this.#add(row);
  }

  has(number: number, trait: number): boolean {
    return ((this.traits[number] ?? 0) & trait) !== 0;
  }

  #add({ row: stored, isUndone, undoTime, isLeftLive }: ToldRow): void {
    const row = likenessOf(stored);
    const number = this.traits.push(row.traits | (isUndone ? Trait.undone : 0)) - 1;
    if (isLeftLive && undoTime && undoTime.after <= this.startedAt) this.leftOver.add(number);
    if (undoTime && undoTime.before <= this.startedAt) this.undoneEarlier.add(number);
    this.entries.push(row.entries);
    if (row.summary !== undefined) this.summaries.add(number);
    if (row.time > this.startedAt + CLOCK_SLACK) return;
    const isText = isMessage(row) && !(row.traits & Trait.toolUse);
    if (row.time <= this.startedAt) this.lastRow = number;
    if (isText && !isUndone && row.time <= this.startedAt) {
      this.lastText = number;
      this.closing.clear();
    }
    this.closing.add(row.key);
    this.#followJoins(row, number, isUndone);
    for (const key of new Set([row.key, row.summary ?? 0])) {
      if (!this.#wanted.has(key)) continue;
      const candidate = { ...row, prompt: undefined, number };
      listUnder(this.byKeyAndTime, `${key} ${row.time}`, candidate);
      if (row.time > this.startedAt) continue;
      listUnder(this.byKey, key, candidate);
      if (!isUndone) listUnder(this.keptByKey, key, candidate);
    }
  }

  /** Prompts that Hermes joined have the time of the first. Undone turns and summaries may stand between them. */
  #followJoins(row: Likeness, number: number, isUndone: boolean): void {
    const timeless = this.undoneEarlier.has(number) ? [] : this.#timeless;
    const copies = [...(this.#mayBeJoined.get(row.time)?.slice(-MOST_JOINS) ?? []), ...timeless];
    const started = copies.map((copy): Join => ({ copy, rest: copy.prompt ?? "", parts: [] }));
    const open: Join[] = isUndone || !isMessage(row) ? [...this.#joins] : [];
    for (const { copy, rest, parts } of [...this.#joins, ...started]) {
      if (!row.prompt || !rest.startsWith(row.prompt)) continue;
      const next = rest.slice(row.prompt.length).trimStart();
      if (next) open.push({ copy, rest: next, parts: [...parts, number] });
      const name = `${copy.key} ${copy.time}`;
      // Of several readings, one that ends in a kept prompt is best, and otherwise the first.
      if (!next && parts.length > 0 && (!isUndone || !this.byKeyAndTime.has(name)))
        this.byKeyAndTime.set(name, [{ ...copy, says: 0, number, joined: parts }]);
    }
    this.#joins = open.slice(-MOST_JOINS);
  }
}
