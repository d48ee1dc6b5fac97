/**
 * The trigram index on SQLite. FTS5 writes a segment for each transaction, and merging many small ones takes twice as
 * long as the indexing itself. So new entries wait in the plain table `search`, which a query scans, until they are many.
 */
import { insertAll, type Transaction, type TrigramIndex, type Value } from "./database.js";

/** FTS5 keeps neither the text nor the places of its trigrams, since every hit is checked against its message anyway. */
export const INDEX_TABLES = `
  CREATE TABLE search (rowid INTEGER PRIMARY KEY, folded TEXT NOT NULL);
  CREATE VIRTUAL TABLE trigrams USING fts5(
    folded, content = '', contentless_delete = 1, detail = none, tokenize = 'trigram case_sensitive 1');
  INSERT INTO trigrams (trigrams, rank) VALUES ('hashsize', 16000000), ('crisismerge', 64), ('automerge', 16)`;

/** Writes the index anew, without the entries that were deleted. */
export const COMPACT_INDEX = "INSERT INTO trigrams (trigrams) VALUES ('optimize')";

/** Scanning this many characters takes a few milliseconds. */
const MOST_WAITING = 4 * 1024 * 1024;
/** Further trigrams would cost more time than the few rows that they rule out. */
const MOST_TRIGRAMS = 24;

export class SqliteIndex implements TrigramIndex {
  readonly tables = ["search", "trigrams"];

  constructor(private readonly transaction: Transaction) {}

  async add(entries: [number, string][]): Promise<void> {
    const { transaction } = this;
    await insertAll(transaction, "search (rowid, folded)", entries);
    const [waiting] = await transaction.all<[number]>("SELECT total(octet_length(folded)) FROM search");
    if (Number(waiting?.[0]) < MOST_WAITING) return;
    await transaction.all("INSERT INTO trigrams (rowid, folded) SELECT rowid, folded FROM search ORDER BY rowid");
    await transaction.all("DELETE FROM search");
  }

  holding(folded: string, range: [number, number]): [string, Value[]] {
    const all = [...new Set(Array.from({ length: folded.length - 2 }, (_, at) => folded.slice(at, at + 3)))];
    const step = Math.ceil(all.length / MOST_TRIGRAMS);
    const trigrams = all.flatMap((trigram, at) => (at % step ? [] : `"${trigram}"`));
    return [
      `SELECT rowid FROM trigrams WHERE rowid BETWEEN ? AND ? AND trigrams MATCH ?
        UNION ALL SELECT rowid FROM search WHERE rowid BETWEEN ? AND ? AND folded GLOB ?`,
      [...range, trigrams.join(" "), ...range, `*${folded}*`],
    ];
  }
}
