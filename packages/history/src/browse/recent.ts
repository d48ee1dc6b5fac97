/** Goes through the sessions, the most recently active first, and leaves in the database those that cannot pass. */
import { type ConversationFilter, lastActiveOf, ROTATED } from "@turnkeep/core/internal";
import { marksFor, type Value } from "../database/database.js";
import { LISTED_COLUMNS, type Listed, listedOf } from "../heads.js";

export type Query = <Found extends Value[]>(sql: string, values: Value[]) => Promise<Found[]>;
export type Condition = [sql: string, values: Value[]];

/** The time and the number of the last session that a page has dealt with. */
export type Cursor = [activeAt: number, number: number];

export interface Scan {
  /** They follow `LISTED_COLUMNS`. */
  columns?: string;
  /** A session that is part of a rotation chain need not meet them, since another part may. */
  conditions?: Condition[];
  cursor?: Cursor;
}

export interface Scanned extends Listed {
  values: Value[];
  /** Its conversation has no other session. */
  isAlone: boolean;
}

/** A first page is small, since it is often the only one. */
const PAGE = { first: 64, most: 512 };
/** Where more sessions than this pass, a page is soon full without their list. */
const MOST_LISTED = 2000;
const MOST_ORIGINS = 200;

const IN_CHAIN: Condition = [
  "(end_reason = ? OR (parent_id IS NOT NULL AND (SELECT up.end_reason FROM sessions up WHERE up.id = sessions.parent_id) = ?))",
  [ROTATED, ROTATED],
];

export function joined(word: "AND" | "OR", conditions: Condition[]): Condition {
  const sql = conditions.map(([one]) => `(${one})`).join(` ${word} `);
  return [sql || (word === "AND" ? "1 = 1" : "1 = 0"), conditions.flatMap(([, values]) => values)];
}

export function among(numbers: number[]): Condition {
  if (numbers.length > MOST_LISTED) return joined("AND", []);
  return numbers.length > 0 ? [`number IN (${marksFor(numbers)})`, numbers] : joined("OR", []);
}

/** Neither database folds case as JavaScript does, so the titles are read from their index and tested here. */
export async function titledSo(query: Query, test: (title: string) => boolean): Promise<number[]> {
  const titles = await query<[number, string]>("SELECT number, title FROM sessions WHERE title IS NOT NULL", []);
  return titles.filter(([, title]) => test(title)).map(([number]) => number);
}

export function isFrom({ origins }: Listed, { machine, profile }: ConversationFilter): boolean {
  return (
    (machine === undefined || origins.some((origin) => origin.machine.toLowerCase() === machine.toLowerCase())) &&
    (profile === undefined || origins.some((origin) => origin.profile === profile))
  );
}

/** It may give sessions that do not pass the filter, but misses none. */
export async function* recentSessions(
  query: Query,
  filter: ConversationFilter,
  { columns, conditions = [], cursor = [Number.POSITIVE_INFINITY, 0] }: Scan,
): AsyncGenerator<Scanned[]> {
  // A conversation is as recent as its latest session, so no earlier one can make it pass.
  const oldest = filter.newerThan ?? Number.NEGATIVE_INFINITY;
  // Sessions share a few values of `origins`. Once one has failed the filter, no further page asks for it.
  const foreign = new Set<string>();
  for (let [before, limit] = [cursor, PAGE.first]; ; limit = Math.min(2 * limit, PAGE.most)) {
    const origins: Condition[] = foreign.size > 0 ? [[`origins NOT IN (${marksFor([...foreign])})`, [...foreign]]] : [];
    const [wanted, given] = joined("OR", [joined("AND", [...origins, ...conditions]), IN_CHAIN]);
    const sql = `SELECT CASE WHEN ${IN_CHAIN[0]} THEN 0 ELSE 1 END, ${LISTED_COLUMNS}${columns ? `, ${columns}` : ""}
      FROM sessions WHERE (active_at, number) < (?, ?) AND active_at >= ? AND (${wanted})
      ORDER BY active_at DESC, number DESC LIMIT ${limit}`;
    const rows = await query(sql, [...IN_CHAIN[1], ...before, oldest, ...given]);
    const page = rows.map(([isAlone, ...values]) => ({ ...listedOf(values), values, isAlone: isAlone === 1 }));
    yield page;
    const last = page[limit - 1];
    if (!last) return;
    before = [lastActiveOf(last.link), last.number];
    for (const one of page)
      if (foreign.size < MOST_ORIGINS && !isFrom(one, filter)) foreign.add(JSON.stringify(one.origins));
  }
}
