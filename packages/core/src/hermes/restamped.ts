/**
 * Matches the rows of a run (see `runs.ts`) to the messages that they copy. Texts repeat, so place decides: a head
 * copies the conversation's first messages, and a tail its last ones.
 *
 *     earlier messages   ok₁ Noted₁ Q2 A2 ok₂ Noted₂
 *     run                ok Noted [summary] ok Noted Q3
 *     copies             ok₁ Noted₁         ok₂ Noted₂ (Q3 is new)
 */
import type { Messages } from "../projection/messages.js";
import { NONE, type Outline, Trait } from "../projection/outline.js";
import type { Run } from "./runs.js";

/** How many equal messages are tried as the end of an edited tail. */
const MOST_ENDS = 64;

export class RestampedCopies {
  /** Runs by their first row. */
  readonly #runs = new Map<number, Run>();
  /** Saying → its messages, oldest first. Only for sayings that some run has. */
  readonly #bySaying = new Map<number, number[]>();
  /** Messages that the current run has already copied. */
  readonly #taken = new Set<number>();

  constructor(
    private readonly outline: Outline,
    private readonly copied: Int32Array,
    private readonly messages: Messages,
    runs: Run[],
  ) {
    for (const run of runs) {
      const rows = [...run.head, ...run.tail];
      this.#runs.set(rows[0] ?? NONE, run);
      for (const row of rows) this.#bySaying.set(outline.says(row), []);
    }
  }

  /** Call before each row is read. If a run starts there, its copies are entered in `copied`. */
  matchRunAt(start: number): void {
    const run = this.#runs.get(start);
    if (!run) return;
    this.#taken.clear();
    for (const row of [...run.head, ...run.tail]) this.#taken.add(this.#known(row));
    for (const row of run.head) this.#matchHead(row);
    if (!this.#matchTail(run.tail, start)) this.#matchEditedTail(run.bulkTail, start);
  }

  /** Call for each row that turned out to be a new message. */
  noteMessage(message: number): void {
    if (this.#runs.size > 0) this.#bySaying.get(this.outline.says(message))?.push(message);
  }

  /** The message that a row is already known to copy. */
  #known(row: number): number {
    return this.messages.of(this.copied[row] ?? NONE);
  }

  #isFree = (message: number): boolean => !this.messages.isUndone(message) && !this.#taken.has(message);

  #alike(row: number): number[] {
    return this.#bySaying.get(this.outline.says(row)) ?? [];
  }

  #matchHead(row: number): void {
    if (this.copied[row] !== NONE) return;
    const earliest = this.#alike(row).find(this.#isFree) ?? NONE;
    this.copied[row] = earliest;
    this.#taken.add(earliest);
  }

  /** New rows may follow a tail in the same burst, so look for the longest stretch that ends in the newest message. */
  #matchTail(tail: number[], start: number): boolean {
    const newest = this.#newestBefore(start);
    const rows = tail.filter((row) =>
      this.copied[row] === NONE ? this.#alike(row).findLast(this.#isFree) !== undefined : this.#known(row) !== NONE,
    );
    for (let end = rows.length; end > 0; end--) {
      if (this.outline.says(rows[end - 1] ?? NONE) !== this.outline.says(newest)) continue;
      const originals = this.#readBackwards(rows.slice(0, end), newest);
      if (!originals) continue;
      for (const [row, message] of originals) this.copied[row] = message;
      return true;
    }
    return false;
  }

  /**
   * To edit a prompt, Hermes up to 0.20.0 deletes a continuation's rows and writes again what came before that prompt.
   * The parent still has the turns that were replaced, unmarked. A tail that stops short of them shows the edit.
   */
  #matchEditedTail(tail: number[], start: number): void {
    const { outline, messages } = this;
    const last = tail.at(-1);
    if (last === undefined || tail.some((row) => this.copied[row] !== NONE)) return;
    for (const end of this.#alike(last).filter(this.#isFree).slice(-MOST_ENDS).reverse()) {
      const originals = this.#readBackwards(tail, end);
      if (!originals) continue;
      for (const [row, message] of originals) this.copied[row] = message;
      const replaced: number[] = [];
      for (let row = this.#newestBefore(start); row > end; row = this.#newestBefore(row)) replaced.push(row);
      const isPrompt = (row: number | undefined): boolean => outline.has(row ?? NONE, Trait.prompt);
      // Hermes also drops a prompt that failed from its context, and nobody took that one back.
      if (isPrompt(outline.neighbour(last, 1)) && isPrompt(replaced.at(-1)) && !replaced.every(isPrompt))
        for (const message of replaced) messages.takeBack(message);
      return;
    }
  }

  #newestBefore(start: number): number {
    const { outline, messages } = this;
    for (let row = start - 1; row >= 0; row--) {
      if (messages.of(row) !== row || outline.has(row, Trait.unplaced)) continue;
      // A message that this run is known to copy was only superseded.
      if (!messages.isUndone(row) || this.#taken.has(row)) return row;
    }
    return NONE;
  }

  /** Row → message, if the last row copies `newest` and each other row the nearest match before that. */
  #readBackwards(stretch: number[], newest: number): Map<number, number> | undefined {
    const originals = new Map<number, number>();
    let before = newest + 1;
    for (const row of stretch.toReversed()) {
      const known = this.#known(row);
      const message = known !== NONE ? known : this.#alike(row).findLast((m) => m < before && this.#isFree(m));
      if (message === undefined || (before > newest && message !== newest)) return undefined;
      if (known === NONE) originals.set(row, message);
      before = Math.min(before, message);
    }
    return originals;
  }
}
