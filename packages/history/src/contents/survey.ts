/**
 * A conversation's **contents**: its transcript, subagents included, as a list of pieces that point at stored rows. Only a
 * projection of every row can tell what a transcript shows. With the contents, any part of it is read by itself.
 */
import {
  type Conversation,
  type ConversationCounts,
  type ConversationSummary,
  type Row,
  type RowChoice,
  type RowDetail,
  readSnapshot,
  summarizeConversation,
  TRACED_ROWS,
  type TranscriptEntry,
  TurnCounter,
  UndoneSubagents,
  withSubagents,
} from "@turnkeep/core/internal";
import { keyOf } from "../keys.js";
import { HistoryReader, sizeOf } from "../reader.js";

/** The `nth` entry that a row can give, where 0 is its divider, and what the row alone does not tell of it. */
export type Pointer = [key: number, nth: number, archived: 0 | 1, name: string | null];

/** `anchor` is a message's id on the page. An entry that no row gives as it is stored stands here whole. */
export type Piece = [turn: number, anchor: string, source: Pointer | TranscriptEntry];

export interface PartHead {
  firstTurn: number;
  lastTurn: number;
  /** The numbers that the part's first message and its first prompt have in the whole. */
  start: { message: number; turn: number };
  /** The lowest and the highest key of its messages' rows. It is missing if a message stands in its piece. */
  keys?: [first: number, last: number];
}

/** What a list needs, and only a projection gives. */
export interface Brief {
  summary: ConversationSummary;
  counts: ConversationCounts;
  /** The first sessions of the subagents whose calls were undone. */
  undoneSubagents: string[];
}

export interface Survey {
  brief: Brief;
  parts: PartHead[];
  /** The pieces of each part, as JSON, which takes a fraction of the memory. */
  pieces: string[];
}

/** A part ends with the turn in which it gets this large. */
const PART = { entries: 200, characters: 2 * 1024 * 1024 };
/** A turn that makes a part this many times as large is cut. */
const LONG_TURN = 5;
/** A conversation of up to this many times that size is not cut at all. */
const WHOLE = 3;

/** Notes for each entry of a transcript which row it came from. */
class Tracer extends HistoryReader {
  readonly pointers = new WeakMap<TranscriptEntry, [key: number, nth: number]>();

  override async *rows(id: string, detail: RowDetail, only?: RowChoice): AsyncGenerator<Row[]> {
    const head = await this.head(id);
    if (!head || detail !== "transcript" || only) return yield* super.rows(id, detail, only);
    // Until a row has moved, each stands at the position that its key gives.
    const keys: number[] = [];
    if (head.tally.next !== sizeOf(head.tally))
      for await (const batch of this.keysOf(head)) for (const [key] of batch) keys.push(key);
    let place = 0;
    for await (const page of super.rows(id, detail)) {
      for (const row of page) {
        const key = keys[place] ?? keyOf(head.number, place);
        place++;
        TRACED_ROWS.set(row, (entries) => {
          const first = entries[0]?.type === "compaction" ? 0 : 1;
          for (const [at, entry] of entries.entries()) this.pointers.set(entry, [key, first + at]);
        });
      }
      yield page;
    }
  }

  sourceOf(entry: TranscriptEntry): Piece[2] {
    const pointer = this.pointers.get(entry);
    if (!pointer) return entry;
    return entry.type === "message" ? [...pointer, entry.archived ? 1 : 0, entry.name ?? null] : [...pointer, 0, null];
  }
}

/** Numbers the messages as a page does: `m7`, and `m7-1-3` for the third of the first subagent after that. */
class Anchors {
  readonly #outer: { prefix: string; messages: number; subagents: number }[] = [];
  #thread = { prefix: "m", messages: 0, subagents: 0 };

  next({ type }: TranscriptEntry): string {
    const thread = this.#thread;
    if (type === "subagent") {
      this.#outer.push(thread);
      this.#thread = { prefix: `${thread.prefix}${thread.messages}-${++thread.subagents}-`, messages: 0, subagents: 0 };
    }
    if (type === "subagent-end") this.#thread = this.#outer.pop() ?? thread;
    if (type !== "message") return "";
    thread.subagents = 0;
    return `${thread.prefix}${++thread.messages}`;
  }
}

function lengthOf(entry: TranscriptEntry): number {
  if (entry.type !== "message") return 0;
  const texts = entry.parts.map((part) => (part.type === "text" ? part.text : part.url));
  return [...texts, ...entry.calls.map((call) => call.arguments)].reduce((sum, { length }) => sum + length, 0);
}

function keysOf(pieces: Piece[]): PartHead["keys"] {
  let [first, last] = [Number.MAX_SAFE_INTEGER, 0];
  for (const [, anchor, source] of pieces) {
    if (Array.isArray(source)) [first, last] = [Math.min(first, source[0]), Math.max(last, source[0])];
    else if (anchor) return undefined;
  }
  return [first, last];
}

/** Reads the whole conversation. */
export async function surveyOf({ transaction }: HistoryReader, found: Conversation): Promise<Survey> {
  const reader = new Tracer(transaction);
  const snapshot = await readSnapshot(reader, found.ids, { subagents: true, undone: new UndoneSubagents() });
  const [turns, anchors] = [new TurnCounter(), new Anchors()];
  const next = { message: 1, turn: 1 };
  let part: PartHead = { firstTurn: 1, lastTurn: 1, start: { ...next } };
  const [parts, pieces]: [PartHead[], string[]] = [[part], []];
  let open: Piece[] = [];
  let [characters, filled] = [0, 0];
  const fullness = (): number => Math.max(open.length / PART.entries, characters / PART.characters);
  const close = (): void => {
    filled += fullness();
    part.keys = keysOf(open);
    pieces.push(JSON.stringify(open));
    [open, characters] = [[], 0];
  };
  for await (const page of withSubagents(snapshot).transcript()) {
    for (const entry of page) {
      const turn = turns.turnOf(entry);
      const own = entry.type === "message" && !turns.isInSubagent ? entry : undefined;
      if (turn > part.lastTurn ? fullness() >= 1 : own?.role === "assistant" && fullness() >= LONG_TURN) {
        close();
        part = { firstTurn: turn, lastTurn: turn, start: { ...next } };
        parts.push(part);
      }
      part.lastTurn = turn;
      open.push([turn, anchors.next(entry), reader.sourceOf(entry)]);
      characters += lengthOf(entry);
      if (own) next.message++;
      if (own?.role === "user") next.turn++;
    }
  }
  close();
  const fates = (await snapshot.subagents?.plan())?.fates ?? [];
  const brief: Brief = {
    summary: await summarizeConversation(reader, found),
    counts: snapshot.counts,
    undoneSubagents: [...fates].flatMap(([id, fate]) => (fate === "undone" ? [id] : [])),
  };
  if (filled > WHOLE) return { brief, parts, pieces };
  const whole = { firstTurn: 1, lastTurn: part.lastTurn, start: { message: 1, turn: 1 } };
  return { brief, parts: [whole], pieces: [JSON.stringify(pieces.flatMap((text) => JSON.parse(text)))] };
}
