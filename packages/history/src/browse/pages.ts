/** The list and the search, a page at a time. A page costs the same however far down it lies. */
import {
  agentOfSource,
  type Conversation,
  type ConversationFilter,
  lastActiveOf,
  matchesTimes,
  OTHER_AGENTS,
  phrasesOf,
} from "@turnkeep/core/internal";
import { conversationAt } from "../contents/contents.js";
import { standsUnderParent } from "../family.js";
import { type Head, headOf } from "../heads.js";
import { type HistoryReader, passes } from "../reader.js";
import { candidatesFor } from "../search/candidates.js";
import { type Found, searchHistory } from "../search/search.js";
import { type Card, cardOf } from "./cards.js";
import { among, type Condition, type Cursor, joined, type Query, recentSessions, titledSo } from "./recent.js";
import { hasRowsFor, tooSmall } from "./sizes.js";

export type { Cursor };

export interface BrowseFilter
  extends Pick<ConversationFilter, "agent" | "machine" | "cwd" | "newerThan" | "olderThan"> {
  /** These two go by what the card shows. */
  heading?: string;
  fewestMessages?: number;
}

function fits({ title, messages }: Card, { heading, fewestMessages = 0 }: BrowseFilter): boolean {
  return (
    messages >= fewestMessages && (!heading || phrasesOf(heading).every(({ pattern }) => pattern.test(title ?? "")))
  );
}

/** Only a session with no parent is sure to show nothing but its own rows. */
const unlessInheriting = (condition: Condition): Condition => joined("OR", [["parent_id IS NOT NULL", []], condition]);

/** The sessions whose own title or first prompt may have the text. */
async function headedBy(reader: HistoryReader, query: Query, heading: string): Promise<Set<number>> {
  const phrases = phrasesOf(heading);
  const titled = await titledSo(query, (title) => phrases.every(({ pattern }) => pattern.test(title)));
  // A conversation without a title is called after its first prompt, which is in the index.
  const hasUntitled = (await query("SELECT 1 FROM sessions WHERE title IS NULL OR title = ? LIMIT 1", [""])).length > 0;
  const candidates = hasUntitled ? await candidatesFor(reader, phrases) : [];
  const untitled = candidates.flatMap(({ sessions }) => sessions.filter(({ title }) => !title));
  return new Set([...titled, ...untitled.map(({ number }) => number)]);
}

function conditionsFor({ agent, cwd, fewestMessages }: BrowseFilter, headed: Set<number> | undefined): Condition[] {
  const source = OTHER_AGENTS.find((known) => agentOfSource(known) === agent);
  const folder = cwd?.replace(/[\\/]$/, "");
  const conditions: Condition[] = [];
  if (source) conditions.push(["source = ?", [source]]);
  if (folder) conditions.push(["project BETWEEN ? AND ?", [folder, `${folder}\u{10ffff}`]]);
  if (headed) conditions.push(unlessInheriting(among([...headed])));
  if (fewestMessages) conditions.push(unlessInheriting(hasRowsFor(fewestMessages)));
  return conditions;
}

/** The sessions whose conversations may pass. Those of a rotation chain are judged together later. */
async function* headsFrom(reader: HistoryReader, filter: BrowseFilter, from?: Cursor): AsyncGenerator<Head> {
  const { heading, fewestMessages = 0, olderThan = Number.POSITIVE_INFINITY } = filter;
  const query: Query = (sql, values) => reader.transaction.all(sql, values);
  const headed = heading ? await headedBy(reader, query, heading) : undefined;
  const [conditions, cursor]: [Condition[], Cursor] = [conditionsFor(filter, headed), from ?? [olderThan, 0]];
  for await (const page of recentSessions(query, filter, { columns: "tally, record", conditions, cursor })) {
    const heads = page
      .filter((one) => !one.isAlone || passes(one, filter))
      .map(({ values, isAlone, link }) => ({ ...headOf(values), isPlain: isAlone && link.parentId === undefined }))
      .filter(({ isPlain, number }) => !isPlain || (headed?.has(number) ?? true));
    const plain = heads.filter(({ isPlain }) => isPlain);
    const small = await tooSmall(reader, plain, fewestMessages);
    yield* heads.filter(({ number }) => !small.has(number));
  }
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
  const cards: Card[] = [];
  let next: Cursor | undefined;
  for await (const head of headsFrom(reader, filter, cursor)) {
    const { link, number } = head;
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
