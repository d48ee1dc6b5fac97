import type { SessionStore, StoreWriter } from "@turnkeep/core";
import type { Database } from "better-sqlite3";
import { explainFailure } from "./failures.js";
import { readLayout } from "./layout.js";
import { connect } from "./open.js";
import { createSchema } from "./schema.js";
import { SqliteWriter } from "./writer.js";

export const SCRATCH_NAME = "The scratch database in the temporary folder";

/** A database that only this process can see, and that vanishes with it, however it ends. */
export function openScratch(): Database {
  const db = connect("");
  db.pragma("cache_size = -2000");
  return db;
}

/** An empty store of our own, to try an import in. It serves one caller at a time. */
export class ScratchStore implements SessionStore {
  readonly #db = openScratch();
  readonly #writer: SqliteWriter;

  constructor() {
    createSchema(this.#db);
    this.#writer = new SqliteWriter(this.#db, readLayout(this.#db, SCRATCH_NAME));
  }

  read<T>(use: (reader: StoreWriter) => Promise<T>): Promise<T> {
    return this.write(use);
  }

  async write<T>(use: (writer: StoreWriter) => Promise<T>): Promise<T> {
    this.#db.exec("SAVEPOINT write");
    try {
      const result = await use(this.#writer);
      this.#db.exec("RELEASE write");
      return result;
    } catch (error) {
      if (this.#db.inTransaction) this.#db.exec("ROLLBACK TO write; RELEASE write");
      throw explainFailure(error, SCRATCH_NAME);
    }
  }

  /** Runs `work`, and then forgets all that it wrote. That is much quicker than making another store. */
  async trial<T>(work: () => Promise<T>): Promise<T> {
    this.#db.exec("BEGIN");
    try {
      return await work();
    } finally {
      if (this.#db.inTransaction) this.#db.exec("ROLLBACK");
    }
  }

  close(): void {
    this.#db.close();
  }
}
