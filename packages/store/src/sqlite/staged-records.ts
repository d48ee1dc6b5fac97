import type { Database, Statement } from "better-sqlite3";
import { openScratch } from "./scratch.js";

/** So many characters stay in memory. Most files have fewer, and a database for each would cost more than reading it. */
const IN_MEMORY = 2 ** 20;

/** A row as JSON, its text, and whether that is a tool's result, which an outline skips. */
export type StagedRow = [record: string, text: string | null, isResult: 0 | 1];

class OnDisk {
  readonly db: Database = openScratch();
  readonly insertRow: Statement<[number, ...StagedRow]>;
  readonly insertSession: Statement<[number, string]>;
  readonly selectSession: Statement<[number], string>;

  constructor() {
    this.db.exec(`
      CREATE TABLE sessions (slot INTEGER PRIMARY KEY, record TEXT);
      CREATE TABLE rows (slot INTEGER, is_result INTEGER, record TEXT, text TEXT);
      CREATE INDEX by_slot ON rows(slot);
      BEGIN;
    `);
    this.insertRow = this.db.prepare("INSERT INTO rows (slot, record, text, is_result) VALUES (?, ?, ?, ?)");
    this.insertSession = this.db.prepare("INSERT INTO sessions VALUES (?, ?)");
    this.selectSession = this.db.prepare<[number], string>("SELECT record FROM sessions WHERE slot = ?").pluck();
  }
}

/** The records of staged sessions, each under a number: the first in memory, and all further ones in a scratch database. */
export class StagedRecords {
  readonly #rows = new Map<number, StagedRow[]>();
  readonly #sessions = new Map<number, string>();
  #room = IN_MEMORY;
  #disk: OnDisk | undefined;

  /** Undefined while there is room in memory. */
  #diskFor(size: number): OnDisk | undefined {
    this.#room -= size;
    if (this.#room < 0) this.#disk ??= new OnDisk();
    return this.#disk;
  }

  addRow(slot: number, row: StagedRow): void {
    const disk = this.#diskFor(row[0].length + (row[1]?.length ?? 0));
    if (disk) disk.insertRow.run(slot, ...row);
    else if (!this.#rows.get(slot)?.push(row)) this.#rows.set(slot, [row]);
  }

  addSession(slot: number, record: string): void {
    const disk = this.#diskFor(record.length);
    if (disk) disk.insertSession.run(slot, record);
    else this.#sessions.set(slot, record);
  }

  session(slot: number): string | undefined {
    return this.#sessions.get(slot) ?? this.#disk?.selectSession.get(slot);
  }

  *rows(slot: number, { withResults }: { withResults: boolean }): Generator<[record: string, text: string | null]> {
    for (const [record, text, isResult] of this.#rows.get(slot) ?? [])
      yield [record, isResult && !withResults ? null : text];
    if (!this.#disk) return;
    const sql = `SELECT record, ${withResults ? "text" : "iif(is_result, NULL, text)"} FROM rows WHERE slot = ? ORDER BY rowid`;
    yield* this.#disk.db.prepare<[number], [string, string | null]>(sql).raw().iterate(slot);
  }

  close(): void {
    this.#disk?.db.close();
  }
}
