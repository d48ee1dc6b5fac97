/** What is known of past syncs. */
import { type History, orElse } from "./history.js";
import { Ledger, type SyncedSource } from "./ledger.js";

export function syncedSources(history: History): Promise<SyncedSource[]> {
  return orElse(
    history.read(({ transaction }) => new Ledger(transaction).sources()),
    [],
  );
}

/** When this machine last synced or, if it never has, any machine. */
export async function lastSyncOf(history: History, machine: string): Promise<number | undefined> {
  const all = await syncedSources(history);
  const own = all.filter((source) => source.machine === machine);
  return (own.length > 0 ? own : all).map(({ syncedAt }) => syncedAt).sort((a, b) => b - a)[0];
}
