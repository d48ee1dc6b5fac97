import { type Conversation, groupConversations, recordsOf, type SessionSource, StoreError } from "@turnkeep/core";
import { fingerprintOf } from "./ledger.js";

/** In a database without WAL, a reader keeps Hermes waiting. */
const TRANSACTION_MS = 250;
const LARGE = 20_000;

export function conversationsOf(source: SessionSource): Promise<Conversation[]> {
  return source.read(async (reader) => groupConversations(await reader.links()).reverse());
}

/** Many to a transaction, since opening one costs more than most conversations do. One that cannot be read has none. */
export async function fingerprintsOf(
  source: SessionSource,
  conversations: Conversation[],
): Promise<Map<Conversation, string>> {
  const fingerprints = new Map<Conversation, string>();
  const waiting = conversations.toReversed();
  while (waiting.length > 0) {
    const before = waiting.length;
    await source
      .read(async (reader) => {
        const ends = performance.now() + TRANSACTION_MS;
        for (let next = waiting.pop(); next; next = performance.now() < ends ? waiting.pop() : undefined) {
          const { ids } = next;
          const [sessions, sizes] = [await recordsOf(reader, ids), await Promise.all(ids.map((id) => reader.size(id)))];
          const isLarge = sizes.reduce((a, b) => a + b, 0) > LARGE;
          if (isLarge) await reader.narrowTo(ids);
          fingerprints.set(next, await fingerprintOf(sessions, (index) => reader.rows(ids[index] ?? "", "full")));
          if (isLarge) return;
        }
      })
      .catch((error) => {
        // Whoever reads that conversation next meets the same error, and reports it.
        if (!(error instanceof StoreError) || waiting.length === before) throw error;
      });
  }
  return fingerprints;
}
