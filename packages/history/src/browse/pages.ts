/** The list and the search, a page at a time. A page costs the same however far down it lies. */
import {
  agentOfSource,
  type Conversation,
  type ConversationFilter,
  lastActiveOf,
  matchesTimes,
  OTHER_AGENTS,
  phrasesOf,
  ROTATED,
} from "@turnkeep/core/internal";
import { conversationAt } from "../contents/contents.js";
import type { Value } from "../database/database.js";
import { standsUnderParent } from "../family.js";
import { HEAD_COLUMNS, type Head, headOf } from "../heads.js";
import { type HistoryReader, passes, sizeOf } from "../reader.js";
import { candidatesFor } from "../search/candidates.js";
import { type Found, searchHistory } from "../search/search.js";
import { type Card, cardOf } from "./cards.js";

export interface BrowseFilter
  extends Pick<ConversationFilter, "agent" | "machine" | "cwd" | "newerThan" | "olderThan"> {
  /** These two go by what the card shows. */
  heading?: string;
  fewestMessages?: number;
}

/** The time and the number of the last session that a page has dealt with. */
export type Cursor = [activeAt: number, number: number];

const SESSIONS_PER_QUERY = 64;
/** A row can also hold a notice or a prompt, so a transcript may have more messages than rows. */
const MESSAGES_PER_ROW = 2;

function fits({ title, messages }: Card, { heading, fewestMessages = 0 }: BrowseFilter): boolean {
  return (
    messages >= fewestMessages && (!heading || phrasesOf(heading).every(({ pattern }) => pattern.test(title ?? "")))
  );
}

/** Conditions that spare reading most sessions that cannot pass. Those of a rotation chain are judged together later. */
function narrowing({ agent, cwd }: BrowseFilter): [condition: string, values: Value[]] {
  const source = OTHER_AGENTS.find((known) => agentOfSource(known) === agent);
  const folder = cwd?.replace(/[\\/]$/, "");
  const conditions = ["1 = 1", ...(source ? ["source = ?"] : []), ...(folder ? ["project BETWEEN ? AND ?"] : [])];
  const values = [ROTATED, ...(source ? [source] : []), ...(folder ? [folder, `${folder}\u{10ffff}`] : [])];
  return [`(parent_id IS NOT NULL OR end_reason = ? OR (${conditions.join(" AND ")}))`, values];
}

async function* headsFrom(reader: HistoryReader, filter: BrowseFilter, cursor?: Cursor): AsyncGenerator<Head> {
  const [condition, values] = narrowing(filter);
  const sql = `SELECT ${HEAD_COLUMNS} FROM sessions WHERE (active_at, number) < (?, ?) AND active_at >= ? AND ${condition}
    ORDER BY active_at DESC, number DESC LIMIT ${SESSIONS_PER_QUERY}`;
  const { newerThan = Number.NEGATIVE_INFINITY, olderThan = Number.POSITIVE_INFINITY } = filter;
  for (let before = cursor ?? [olderThan, 0]; ; ) {
    const page = (await reader.transaction.all(sql, [...before, newerThan, ...values])).map(headOf);
    yield* page;
    const last = page[SESSIONS_PER_QUERY - 1];
    if (!last) return;
    before = [lastActiveOf(last.link), last.number];
  }
}

/** Whether a session that has no kin can pass, as far as can be told without reading a row. */
async function quickTestFor(reader: HistoryReader, filter: BrowseFilter): Promise<(head: Head) => boolean> {
  const { heading, fewestMessages = 0 } = filter;
  const phrases = heading ? phrasesOf(heading) : [];
  // A conversation without a title is called after its first prompt, which is in the index.
  const candidates = heading ? await candidatesFor(reader, phrases) : [];
  const untitled = new Set(candidates.flatMap(({ conversation }) => conversation.ids));
  return (head) =>
    passes(head, filter) &&
    sizeOf(head.tally) * MESSAGES_PER_ROW >= fewestMessages &&
    phrases.every(({ pattern }) => (head.title ? pattern.test(head.title) : untitled.has(head.link.id)));
}

/** A conversation is listed at its most recently active session. */
async function isListedAt(reader: HistoryReader, found: Conversation, at: Head, filter: BrowseFilter) {
  const heads: Head[] = [];
  for (const id of found.ids) heads.push((await reader.head(id)) as Head);
  return (
    heads.findLast(({ link }) => lastActiveOf(link) === found.lastActiveAt)?.number === at.number &&
    heads.some((head) => passes(head, filter)) &&
    matchesTimes(filter, found.root.startedAt, found.lastActiveAt) &&
    !(await standsUnderParent(reader, found.root))
  );
}

/** The most recently active first, without subagents. `next` is set if there are more. */
export async function cardsOf(
  reader: HistoryReader,
  filter: BrowseFilter,
  { limit, cursor }: { limit: number; cursor?: Cursor },
): Promise<{ cards: Card[]; next?: Cursor }> {
  const mayPass = await quickTestFor(reader, filter);
  const cards: Card[] = [];
  let next: Cursor | undefined;
  for await (const head of headsFrom(reader, filter, cursor)) {
    const { link, number } = head;
    if (link.parentId === undefined && link.endReason !== ROTATED && !mayPass(head)) continue;
    const found = await conversationAt(reader, link.id);
    const card = found && (await isListedAt(reader, found, head, filter)) && (await cardOf(reader, found));
    if (!card || !fits(card, filter)) continue;
    if (cards.length === limit) return { cards, next };
    cards.push(card);
    next = [lastActiveOf(link), number];
  }
  return { cards };
}

/** `searchHistory`, with the card of each conversation. */
export async function searchCards(
  reader: HistoryReader,
  phrases: string[],
  filter: BrowseFilter,
  limits: { limit: number; perConversation: number },
): Promise<{ found: (Found & { card: Card })[]; isCut: boolean }> {
  const admits = async (found: Conversation): Promise<boolean> =>
    !(filter.heading || filter.fewestMessages) || fits(await cardOf(reader, found), filter);
  const { found, isCut } = await searchHistory(reader, phrases, { ...filter, ...limits, admits });
  const carded = [];
  for (const one of found) carded.push({ ...one, card: await cardOf(reader, one.hits[0]?.session_id ?? "") });
  return { found: carded, isCut };
}
