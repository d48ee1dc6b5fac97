import { dirname } from "node:path";
import type { TargetReader } from "@turnkeep/core";
import type { Statement } from "better-sqlite3";
import { HermesCache } from "../hermes-cache.js";
import { explainingDamage, whenUnlocked } from "./failures.js";
import { type Layout, readLayout } from "./layout.js";
import { type Connection, openForReading } from "./open.js";
import { SqliteTarget } from "./target.js";

/**
 * A connection that serves one read transaction after another. Opening it, asking for the columns and compiling the
 * queries take ten times as long as reading a small conversation, so all that is kept while the schema stays the same.
 */
export class ReadingConnection {
  readonly #statements = new Map<string, Statement>();
  #schema: { version: unknown; layout: Layout } | undefined;
  #reader: TargetReader | undefined;

  private constructor(
    private readonly path: string,
    private readonly connection: Connection,
  ) {}

  static async open(path: string): Promise<ReadingConnection> {
    return new ReadingConnection(path, await openForReading(path));
  }

  #statement(sql: string): Statement {
    const statement = this.#statements.get(sql) ?? this.connection.db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  /** The first read takes the lock, and fixes what all later ones see. */
  #lock(): TargetReader {
    const { db } = this.connection;
    const version = this.#statement("PRAGMA schema_version").pluck().get();
    if (!this.#schema || this.#schema.version !== version) {
      this.#schema = { version, layout: readLayout(db, this.path) };
      this.#reader = undefined;
    }
    if (this.#reader) return this.#reader;
    db.pragma("cache_size = -2000");
    const blocksWriters = db.pragma("journal_mode", { simple: true }) !== "wal";
    const reader = new SqliteTarget(db, this.#schema.layout, blocksWriters, HermesCache.in(dirname(this.path)));
    this.#reader = explainingDamage(reader, this.path);
    return this.#reader;
  }

  /** Call `release` or `close` afterwards, also if it fails. */
  async read<T>(patienceMs: number, use: (reader: TargetReader) => Promise<T>): Promise<T> {
    this.#statement("BEGIN").run();
    const result = await use(await whenUnlocked(patienceMs, () => this.#lock()));
    this.connection.assertUnchanged?.();
    return result;
  }

  /** Ends the transaction. False if the connection is good only for closing. */
  release(): boolean {
    const { db } = this.connection;
    try {
      if (db.inTransaction) this.#statement("ROLLBACK").run();
      else {
        // `narrowTo` has ended it already, and the reader's queries go to its copy of some rows.
        db.exec("DROP TABLE IF EXISTS temp.messages; PRAGMA query_only = ON");
        this.#reader = undefined;
      }
      return true;
    } catch {
      return false;
    }
  }

  get isReadOnly(): boolean {
    return this.connection.db.readonly;
  }

  get isStale(): boolean {
    return this.connection.isStale?.() ?? false;
  }

  close(): void {
    this.connection.close();
  }
}
