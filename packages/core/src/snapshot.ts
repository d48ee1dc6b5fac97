/** The one way from stored rows to anything that is saved. */
import { type Cap, enforceCap } from "./cap.js";
import { recordsOf } from "./conversations.js";
import { StoreError, UnknownSessionError } from "./errors.js";
import { chainOf } from "./lineage.js";
import { notesOf, type SnapshotNotes } from "./marks.js";
import { Outline } from "./projection/outline.js";
import { blankSummary } from "./projection/own-text.js";
import { type ConversationCounts, Projection } from "./projection/project.js";
import { modelConfigOf, type Row, type SessionRecord, STATE_FLAGS } from "./rows.js";
import type { RowDetail, SessionSource, StoreReader } from "./store.js";
import { Transcriber, type TranscriptEntry } from "./transcript.js";

/** A conversation, ready to be written. Its rows are read on demand, a page at a time, and can be read again. */
export interface SaveSnapshot {
  /** The rotation chain, oldest first. */
  sessions: SessionRecord[];
  tip: SessionRecord;
  notes: SnapshotNotes;
  counts: ConversationCounts;
  /** The live and archived rows of one of `sessions`, copies included, each with both flags. */
  rows(index: number, detail?: "full" | "encoded"): AsyncIterable<Row[]>;
  /** With `places`, only the entries of the stored rows at those places in each session. */
  transcript(places?: number[][]): AsyncIterable<TranscriptEntry[]>;
  /** Every row of one of `sessions` as it is stored, undone ones too. They belong in no file. */
  storedRows(index: number): AsyncIterable<Row[]>;
}

/** What a live session holds in memory. */
export interface MemorySession {
  id: string;
  model: string | null;
  started_at: number;
  system_prompt: string | null;
  messages: Row[];
}

export interface SnapshotRequest {
  /** Any stored session of the conversation. */
  id: string;
  cap?: Cap;
  /** For a live session: what to save if the store has no row for it, or fails. */
  memory?: MemorySession;
  /** Called with the rows read so far, and those that an ordinary save reads in all. */
  onProgress?: (done: number, total: number) => void;
}

type ReadRows = (id: string, detail: RowDetail, places?: number[]) => AsyncIterable<Row[]> | Iterable<Row[]>;

/** Reads the rows twice: first in outline, to decide their fates, and later whole, to write them. */
async function snapshotOf(sessions: SessionRecord[], rowCount: number, read: ReadRows): Promise<SaveSnapshot> {
  const projection = await project(sessions, rowCount, read);
  const rowAt = (at: number, row: Row): Row => (projection.isBlanked(at) ? blankSummary(row) : row);
  return {
    sessions,
    tip: sessions.at(-1) ?? { id: "" },
    notes: notesOf(sessions),
    counts: projection.counts,
    async *rows(index, detail = "full") {
      let at = projection.starts[index] ?? 0;
      for await (const page of read(sessions[index]?.id ?? "", detail)) {
        const kept: Row[] = [];
        for (const stored of page) {
          const row = rowAt(at, stored);
          const state = projection.state(at++);
          if (state === "undone") continue;
          row.active = STATE_FLAGS[state].active;
          row.compacted = STATE_FLAGS[state].compacted;
          kept.push(row);
        }
        yield kept;
      }
    },
    async *storedRows(index) {
      yield* read(sessions[index]?.id ?? "", "full");
    },
    async *transcript(places) {
      const transcriber = new Transcriber(projection);
      for (const [index, session] of sessions.entries()) {
        const [start = 0, wanted] = [projection.starts[index], places?.[index]];
        let count = 0;
        if (projection.bareRotations.has(index)) yield [{ type: "compaction", summary: "" }];
        for await (const page of read(session.id, "transcript", wanted)) {
          const entries: TranscriptEntry[] = [];
          for (const row of page) {
            const at = start + (wanted?.[count] ?? count);
            transcriber.transcribe(rowAt(at, row), at, entries);
            count++;
          }
          yield entries;
        }
      }
    },
  };
}

async function project(sessions: SessionRecord[], rowCount: number, read: ReadRows): Promise<Projection> {
  const outline = new Outline(rowCount);
  for (const session of sessions) {
    await outline.add(read(session.id, "outline"), Boolean(modelConfigOf(session)._branched_from));
  }
  if (outline.length !== rowCount) {
    throw new StoreError("The database is damaged: its index and its rows disagree. Run `REINDEX` on a copy of it.");
  }
  return new Projection(outline);
}

/** The snapshot of a chain of stored sessions, for a caller that already has a transaction. */
export async function readSnapshot(
  reader: StoreReader,
  ids: string[],
  { cap, onProgress }: Pick<SnapshotRequest, "cap" | "onProgress"> = {},
): Promise<SaveSnapshot> {
  let rowCount = 0;
  for (const id of ids) {
    await enforceCap(reader, id, cap);
    rowCount += await reader.size(id);
  }
  const sessions = await recordsOf(reader, ids);
  await reader.narrowTo(ids);
  let done = 0;
  return snapshotOf(sessions, rowCount, async function* (id, detail, places) {
    for await (const page of reader.rows(id, detail, places)) {
      done += page.length;
      onProgress?.(Math.min(done / 2, rowCount), rowCount);
      yield page;
    }
  });
}

async function memorySnapshot({ messages, ...session }: MemorySession): Promise<SaveSnapshot> {
  const snapshot = await snapshotOf([session], messages.length, () => [messages.map((row) => ({ ...row }))]);
  return { ...snapshot, notes: { from_memory: true } };
}

/**
 * Loads a conversation and hands it to `use`, inside one read transaction. Every save on every surface starts here.
 *
 * If the store fails while `use` is reading and the request has `memory`, `use` runs a second time on that. So it
 * must leave nothing behind when it throws. A refusal by the cap never falls back.
 */
export async function loadSaveSnapshot<T>(
  source: SessionSource,
  request: SnapshotRequest,
  use: (snapshot: SaveSnapshot) => Promise<T>,
): Promise<T> {
  try {
    return await source.read(async (reader) => {
      const ids = await chainOf(reader, request.id);
      if (ids.length === 0) throw new UnknownSessionError(`No stored session has the id '${request.id}'.`);
      return use(await readSnapshot(reader, ids, request));
    });
  } catch (error) {
    if (!request.memory || !(error instanceof StoreError || error instanceof UnknownSessionError)) throw error;
    return use(await memorySnapshot(request.memory));
  }
}
