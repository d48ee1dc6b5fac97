/** The conversations of a store: finding, choosing and describing them. */
import { textOf } from "./content.js";
import { type ConversationFilter, checkFilter, matchesRecords, matchesTimes, needsRecords } from "./filter.js";
import { asText } from "./json.js";
import { continuationOf, lastActiveOf, offshootKeyOf, ROTATED } from "./lineage.js";
import { isPrompt, readRowText } from "./projection/own-text.js";
import { type RowState, rowState, type SessionRecord } from "./rows.js";
import type { SessionLink, SessionSource, StoreReader } from "./store.js";
import { preview } from "./text.js";

export interface Conversation {
  root: SessionLink;
  tip: SessionLink;
  /** Oldest first. */
  ids: string[];
  lastActiveAt: number;
}

/** Counts are of rows. Those of a rotated parent have left the context, and count as archived. */
export interface ConversationSummary extends Record<RowState, number> {
  id: string;
  title: string | null;
  preview: string;
  source: string | null;
  model: string | null;
  started_at: number;
  last_active: number;
  hidden: boolean;
  session_ids: string[];
}

/** Groups stored sessions into conversations, the most recently active first. */
export function groupConversations(links: SessionLink[]): Conversation[] {
  const children = new Map<string | undefined, SessionLink[]>();
  for (const link of links) if (link.endReason === ROTATED) children.set(link.id, []);
  for (const link of links) children.get(link.parentId)?.push(link);
  const next = (link: SessionLink): SessionLink | undefined =>
    link.endReason === ROTATED ? continuationOf(link, children.get(link.id) ?? []) : undefined;

  const unplaced = new Set(links.flatMap((link) => next(link) ?? []));
  const follow = (root: SessionLink): Conversation => {
    const found: Conversation = { root, tip: root, ids: [root.id], lastActiveAt: lastActiveOf(root) };
    for (let link = next(root); link && unplaced.delete(link); link = next(link)) {
      found.tip = link;
      found.ids.push(link.id);
      found.lastActiveAt = Math.max(found.lastActiveAt, lastActiveOf(link));
    }
    return found;
  };
  const conversations = links.filter((link) => !unplaced.has(link)).map(follow);
  // What is left hangs in cycles of parent links, which have no root.
  for (const link of [...unplaced].sort((a, b) => a.startedAt - b.startedAt)) {
    if (unplaced.delete(link)) conversations.push(follow(link));
  }
  return conversations.sort((a, b) => b.lastActiveAt - a.lastActiveAt || (a.tip.id < b.tip.id ? 1 : -1));
}

export async function recordsOf(reader: StoreReader, ids: string[]): Promise<SessionRecord[]> {
  const records: SessionRecord[] = [];
  for (const id of ids) records.push((await reader.session(id)) ?? { id });
  return records;
}

/** The conversations that pass a filter, the most recently active first. */
export async function* matchingConversations(
  reader: StoreReader,
  filter: ConversationFilter = {},
): AsyncGenerator<Conversation> {
  checkFilter(filter);
  const readsRecords = needsRecords(filter);
  for (const conversation of groupConversations(await reader.links())) {
    if (!matchesTimes(filter, conversation.root.startedAt, conversation.lastActiveAt)) continue;
    if (!readsRecords || matchesRecords(filter, await recordsOf(reader, conversation.ids))) yield conversation;
  }
}

/** In a database without WAL, a reader keeps Hermes waiting. */
const TRANSACTION_MS = 250;

/**
 * Visits many items in short transactions, since opening one for each would cost more than most visits do. A visit
 * that has called `narrowTo` says so, and ends its transaction.
 */
export async function readEach<Item>(
  source: SessionSource,
  items: Item[],
  visit: (reader: StoreReader, item: Item) => Promise<"on" | "narrowed">,
): Promise<void> {
  const waiting = items.toReversed();
  while (waiting.length > 0) {
    await source.read(async (reader) => {
      const ends = performance.now() + TRANSACTION_MS;
      for (let item = waiting.pop(); item !== undefined; item = waiting.pop()) {
        if ((await visit(reader, item)) === "narrowed" || performance.now() > ends) return;
      }
    });
  }
}

const LOCAL_SOURCES = new Set(["cli", "tui", "desktop", "acp", "local", "claude-code", "codex", "pi"]);

/** What a bare `save` means: the latest conversation typed on this machine, else the latest of any kind. */
export async function latestConversation(reader: StoreReader): Promise<string | undefined> {
  const links = await reader.links();
  // Old releases mark a branch only on its parent, and a subagent nowhere.
  const branched = new Set(links.flatMap((link) => (link.endReason === "branched" ? [link.id] : [])));
  const isSubagent = (root: SessionLink): boolean =>
    root.parentId !== undefined &&
    (offshootKeyOf(root) ?? (branched.has(root.parentId) || "_delegate_from")) === "_delegate_from";
  const all = groupConversations(links);
  const spoken = all.filter(({ root, tip }) => (root.lastMessageAt ?? tip.lastMessageAt) !== undefined);
  const typed = spoken.find(({ root }) => LOCAL_SOURCES.has(root.source ?? "") && !isSubagent(root));
  return (typed ?? spoken[0] ?? all[0])?.tip.id;
}

/** The newest title in a chain. Hermes moves a title to the child, or numbers it there. */
export function titleOf(sessions: SessionRecord[]): string | undefined {
  return asText(sessions.findLast((session) => asText(session.title))?.title);
}

async function firstPrompt(reader: StoreReader, id: string): Promise<string> {
  for await (const page of reader.rows(id, "outline")) {
    const row = page.find((candidate) => rowState(candidate) === "live" && isPrompt(candidate));
    if (row) return preview(textOf(readRowText(row).own), 60);
  }
  return "";
}

export async function summarizeConversation(reader: StoreReader, found: Conversation): Promise<ConversationSummary> {
  const sessions = await recordsOf(reader, found.ids);
  const counts = { live: 0, archived: 0, undone: 0 };
  for (const id of found.ids) {
    const { live, archived, undone } = await reader.countRows(id);
    counts[id === found.tip.id ? "live" : "archived"] += live;
    counts.archived += archived;
    counts.undone += undone;
  }
  return {
    id: found.tip.id,
    title: titleOf(sessions) ?? null,
    preview: await firstPrompt(reader, found.tip.id),
    source: found.tip.source ?? null,
    model: asText(sessions.at(-1)?.model) ?? null,
    started_at: found.root.startedAt,
    last_active: found.lastActiveAt,
    hidden: sessions.at(-1)?.hidden === 1,
    ...counts,
    session_ids: found.ids,
  };
}

/**
 * As in Hermes, sessions that a tool started are listed only when the filter asks for that source.
 * `hidden: false` leaves out those that the user has hidden.
 */
export async function listConversations(
  reader: StoreReader,
  { limit = 20, hidden = true, ...filter }: ConversationFilter & { limit?: number; hidden?: boolean } = {},
): Promise<ConversationSummary[]> {
  const summaries: ConversationSummary[] = [];
  for await (const found of matchingConversations(reader, filter)) {
    if (summaries.length >= limit) break;
    if (!filter.source && found.tip.source === "tool") continue;
    const summary = await summarizeConversation(reader, found);
    if (hidden || !summary.hidden) summaries.push(summary);
  }
  return summaries;
}
