import { join } from "node:path";
import { StoreError } from "@turnkeep/core";
import type { Database } from "better-sqlite3";
import type { Profile } from "../home.js";
import { explainFailure, whenUnlocked } from "./failures.js";
import { openForWriting } from "./open.js";

const VERSION = 1;
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS routes (route TEXT PRIMARY KEY, session_id TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS route_sessions (route TEXT NOT NULL, session_id TEXT NOT NULL, PRIMARY KEY (route, session_id));
  PRAGMA user_version = ${VERSION};`;

export interface ChatRoute {
  /** The stored session that the chat is in. */
  current: string | undefined;
  /** All that began in this chat. */
  own: string[];
}

/** A route that has the new name already stays in its session, and gains those of the old one. */
function renameRoutes(db: Database, from: string, to: string): void {
  const isBelow = "(route = :from OR (route >= :from || ':' AND route < :from || ';'))";
  for (const table of ["routes", "route_sessions"]) {
    const renamed = `UPDATE OR IGNORE ${table} SET route = :to || substr(route, length(:from) + 1) WHERE ${isBelow}`;
    db.prepare(renamed).run({ from, to });
    db.prepare(`DELETE FROM ${table} WHERE ${isBelow}`).run({ from });
  }
}

/** Which chat of a bot has which sessions. It is a file of its own, so that Hermes' routing never sees ours. */
export class ChatRoutes {
  readonly path: string;
  #last: Promise<unknown> = Promise.resolve();
  /** Renames that have yet to be committed. A platform tells of one only once, so every transaction tries it again. */
  readonly #renames: { from: string; to: string }[] = [];

  constructor(profile: Profile) {
    this.path = join(profile.dir, "turnkeep-bot.db");
  }

  /** Transactions run in the order of the calls, so that none that waited for a lock writes under a former name. */
  #transaction<T>(work: (db: Database) => T): Promise<T> {
    const result = this.#last.then(() => this.#run(work));
    this.#last = result.catch(() => {});
    return result;
  }

  async #run<T>(work: (db: Database) => T): Promise<T> {
    let db: Database | undefined;
    try {
      db = openForWriting(this.path);
      const run = db.transaction((open: Database) => {
        const version = Number(open.pragma("user_version", { simple: true }));
        if (version > VERSION) throw new StoreError(`${this.path} was made by a newer turnkeep. Update turnkeep.`);
        if (version < VERSION) open.exec(SCHEMA);
        for (const { from, to } of this.#renames) renameRoutes(open, from, to);
        return work(open);
      });
      const result = await whenUnlocked(20_000, run.immediate.bind(run, db));
      this.#renames.length = 0;
      return result;
    } catch (error) {
      throw explainFailure(error, this.path);
    } finally {
      db?.close();
    }
  }

  read(route: string): Promise<ChatRoute> {
    return this.#transaction((db) => ({
      current: db.prepare<[string], string>("SELECT session_id FROM routes WHERE route = ?").pluck().get(route),
      own: db.prepare<[string], string>("SELECT session_id FROM route_sessions WHERE route = ?").pluck().all(route),
    }));
  }

  /** Renames a route, and every route that goes on from it after a colon. */
  rename(from: string, to: string): Promise<void> {
    // It joins the list in its turn, after the transactions that still use the former name.
    this.#last = this.#last.then(() => this.#renames.push({ from, to }));
    return this.#transaction(() => {});
  }

  /** `isOwn` is false for a session that the chat has only opened. */
  move(route: string, id: string, isOwn: boolean): Promise<void> {
    return this.#transaction((db) => {
      db.prepare("INSERT OR REPLACE INTO routes VALUES (?, ?)").run(route, id);
      if (isOwn) db.prepare("INSERT OR IGNORE INTO route_sessions VALUES (?, ?)").run(route, id);
    });
  }
}
