/** A store as a source: a profile's database, or another history. */
import {
  type Conversation,
  chainAround,
  keeperIdOf,
  matchingConversations,
  type OnUnreadable,
  readEach,
  type SessionSource,
  StoreDamagedError,
  type StoreReader,
} from "@turnkeep/core/internal";
import { parentsFirst, type Source } from "@turnkeep/sync";
import { digestOf, type Part } from "./source.js";

async function stampOf(reader: StoreReader, { ids, root }: Conversation): Promise<string | undefined> {
  try {
    const states: unknown[] = [await reader.size(keeperIdOf(root.id))];
    for (const id of ids) states.push(await reader.session(id), await reader.revision(id));
    return digestOf(states);
  } catch (error) {
    // Reading the conversation meets the damage again, and names it.
    if (error instanceof StoreDamagedError) return undefined;
    throw error;
  }
}

/** A part for each conversation, the oldest first. */
export async function partsOfStore(
  store: SessionSource,
  about: Pick<Source, "name" | "rewritesSessions">,
  onUnreadable: OnUnreadable,
  session?: string,
): Promise<Part[]> {
  const conversations: Conversation[] = [];
  await store.read(async (reader) => {
    for await (const found of matchingConversations(reader, {}, onUnreadable))
      if (session === undefined || found.ids.includes(session)) conversations.push(found);
  });
  const ordered = parentsFirst(conversations.reverse(), ({ ids, root }) => ({ ids, parentId: root.parentId }));
  const parts: Part[] = [];
  await readEach(store, ordered, async (reader, conversation) => {
    const key = conversation.tip.id;
    const open: Part["open"] = (use) =>
      store.read(async (fresh) => {
        // The agent may have rotated or deleted it since it was listed.
        const tip = await fresh.link(key);
        const chain = tip ? await chainAround(fresh, tip) : [];
        const source = { ...about, reader: fresh, owns: true };
        await use(chain[0] ? [{ source, ids: chain.map(({ id }) => id), root: chain[0] }] : []);
      });
    parts.push({ key, stamp: await stampOf(reader, conversation), open });
    return "on";
  });
  return parts;
}
