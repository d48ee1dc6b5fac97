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

/** Which chat of a bot has which sessions. It is a file of its own, so that Hermes' routing never sees ours. */
export class ChatRoutes {
  readonly path: string;

  constructor(profile: Profile) {
    this.path = join(profile.dir, "turnkeep-bot.db");
  }

  async #transaction<T>(work: (db: Database) => T): Promise<T> {
    let db: Database | undefined;
    try {
      db = openForWriting(this.path);
      const run = db.transaction((open: Database) => {
        const version = Number(open.pragma("user_version", { simple: true }));
        if (version > VERSION) throw new StoreError(`${this.path} was made by a newer turnkeep. Update turnkeep.`);
        if (version < VERSION) open.exec(SCHEMA);
        return work(open);
      });
      return await whenUnlocked(20_000, run.immediate.bind(run, db));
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

  /** `isOwn` is false for a session that the chat has only opened. */
  move(route: string, id: string, isOwn: boolean): Promise<void> {
    return this.#transaction((db) => {
      db.prepare("INSERT OR REPLACE INTO routes VALUES (?, ?)").run(route, id);
      if (isOwn) db.prepare("INSERT OR IGNORE INTO route_sessions VALUES (?, ?)").run(route, id);
    });
  }
}
