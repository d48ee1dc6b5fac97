/** The conversations of a store: finding and choosing them. */
import { KEEPER_SOURCE } from "./branch/keeper.js";
import { type ConversationFilter, checkFilter, matchesRecords, matchesTimes, needsRecords } from "./filter.js";
import { asText } from "./json.js";
import { continuationOf, lastActiveOf, offshootKeyOf, ROTATED } from "./lineage.js";
import { OTHER_AGENTS, type SessionRecord } from "./rows.js";
import type { SessionLink, SessionSource, StoreReader } from "./store.js";

export interface Conversation {
  root: SessionLink;
  tip: SessionLink;
  /** Oldest first. */
  ids: string[];
  lastActiveAt: number;
}

/** Groups stored sessions into conversations, the most recently active first. */
export function groupConversations(all: SessionLink[]): Conversation[] {
  const links = all.filter(({ source }) => source !== KEEPER_SOURCE);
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

const LOCAL_SOURCES = new Set(["cli", "tui", "desktop", "gui", "acp", "local", ...OTHER_AGENTS]);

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
