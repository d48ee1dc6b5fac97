/** Listing the sessions of a damaged database, where one bad page fails any query that goes over all of them. */
import { lastActiveOf, messageOf, type OnUnreadable, type SessionLink } from "@turnkeep/core/internal";
import type { Database } from "better-sqlite3";
import { explainFailure, isDamage } from "./failures.js";
import type { Layout } from "./layout.js";
import { linkColumns, linkOf } from "./links.js";
import { inTurns } from "./pages.js";
import type { SqlValue } from "./values.js";

/** Each id stands in the table and in its key's index. Either has them all, if it is whole. */
function sessionIds(db: Database): SqlValue[] {
  const select = (clause: string): SqlValue[] =>
    db.prepare<[], SqlValue>(`SELECT id FROM sessions ${clause}`).pluck().all();
  try {
    return select("ORDER BY id");
  } catch (error) {
    if (!isDamage(error)) throw error;
    return select("NOT INDEXED");
  }
}

/** The links that can be read one by one, the most recently active first. */
export async function salvageLinks(db: Database, layout: Layout, onUnreadable: OnUnreadable): Promise<SessionLink[]> {
  const select = db.prepare<[SqlValue], SqlValue[]>(`SELECT ${linkColumns(layout)} FROM sessions WHERE id = ?`).raw();
  const links: SessionLink[] = [];
  for await (const id of inTurns(sessionIds(db))) {
    try {
      links.push(...select.all(id).map(linkOf));
    } catch (error) {
      if (!isDamage(error)) throw error;
      onUnreadable({ id: String(id), reason: messageOf(explainFailure(error, layout.name)) });
    }
  }
  return links.sort((a, b) => lastActiveOf(b) - lastActiveOf(a));
}
