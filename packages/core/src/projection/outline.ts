/** A conversation cut down to what the projection needs: about twenty bytes a row, and no text. */
import { toolCallsOf } from "../content.js";
import { asNumber, asText } from "../json.js";
import { type Row, rowState } from "../rows.js";
import { isHidden, readRowText } from "./own-text.js";
import { fingerprint, sayingOf } from "./saying.js";

export const Trait = {
  live: 1,
  undone: 2,
  /** Holds a message that the user saw. */
  visible: 4,
  /** Is known by its timestamp alone, since a compaction may or may not carry it. */
  unplaced: 8,
  taskList: 16,
  call: 32,
  result: 256,
  /** Calls and results say no more than an id. */
  toolUse: 32 | 256,
  prompt: 64,
  ourSummary: 128,
} as const;

/** The rows of one stored session: from `start` up to, but without, `end`. */
export interface Span {
  start: number;
  end: number;
  isBranch: boolean;
}

export const NONE = -1;

/** Rows are numbered from 0 across the whole rotation chain, oldest session first, in the order of their ids. */
export class Outline {
  length = 0;
  readonly spans: Span[] = [];
  /** Row → fingerprint of its summary, in row order. */
  readonly summaries = new Map<number, number>();
  readonly #says: Float64Array;
  readonly #times: Float64Array;
  readonly #traits: Uint16Array;

  constructor(capacity: number) {
    this.#says = new Float64Array(capacity);
    this.#times = new Float64Array(capacity);
    this.#traits = new Uint16Array(capacity);
  }

  /** Adds a stored session. A branch is a session that began as a copy of another. */
  async add(pages: AsyncIterable<Row[]> | Iterable<Row[]>, isBranch: boolean): Promise<void> {
    const start = this.length;
    for await (const page of pages) for (const row of page) this.#addRow(row);
    this.spans.push({ start, end: this.length, isBranch });
  }

  #addRow(row: Row): void {
    const at = this.length++;
    const text = readRowText(row);
    const calls = toolCallsOf(row);
    const saying = sayingOf(row, text, calls);
    const state = rowState(row);
    const isBookkeeping = text.summary !== undefined || (row.role === "user" && Boolean(row.content));
    // An empty answer is still a turn: it may hold reasoning, or mark where the model failed.
    const isVisible = !isHidden(row) && (saying !== undefined || !isBookkeeping);
    const weakSaying = isVisible ? `${asText(row.role)} is silent` : text.summary && `summary ${text.summary}`;
    const said = saying ?? weakSaying;

    if (text.summary !== undefined) this.summaries.set(at, fingerprint(text.summary));
    this.#says[at] = said ? fingerprint(said) : 0;
    this.#times[at] = asNumber(row.timestamp) ?? Number.NaN;
    this.#traits[at] =
      (state === "live" ? Trait.live : 0) |
      (state === "undone" ? Trait.undone : 0) |
      (isVisible ? Trait.visible : 0) |
      (isVisible && saying !== undefined ? 0 : Trait.unplaced) |
      (text.hasTaskList ? Trait.taskList : 0) |
      (calls.length > 0 ? Trait.call : 0) |
      (row.role === "tool" ? Trait.result : 0) |
      (isVisible && row.role === "user" && !row.display_kind ? Trait.prompt : 0) |
      (text.isOurSummary ? Trait.ourSummary : 0);
  }

  /** The fingerprint of what the row says, or 0. */
  says(row: number): number {
    return this.#says[row] ?? 0;
  }

  /** NaN, which equals nothing, when the row has no usable time. */
  time(row: number): number {
    return this.#times[row] ?? Number.NaN;
  }

  has(row: number, trait: number): boolean {
    return ((this.#traits[row] ?? 0) & trait) !== 0;
  }

  /** The nearest row after (`step` 1) or before (-1) this one that has a place in the dialogue. */
  neighbour(row: number, step: 1 | -1): number {
    for (let at = row + step; at >= 0 && at < this.length; at += step) if (!this.has(at, Trait.unplaced)) return at;
    return NONE;
  }
}
