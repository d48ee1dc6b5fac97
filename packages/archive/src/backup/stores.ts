import { type SessionStore, StoreMissingError } from "@turnkeep/core";

/** A store, and the name under which a backup files its conversations: for a home, the name of the profile. */
export interface NamedStore {
  name: string;
  store: SessionStore;
  /** Where it lies. With the machine's name, this tells the stores apart that back up into one folder. */
  place?: string;
}

/** One profile may have no store yet. If none has one, the user has most likely named the wrong home. */
export async function assertAnyExists(stores: NamedStore[]): Promise<void> {
  const missing: StoreMissingError[] = [];
  for (const { store } of stores) {
    // Any other failure comes again when the store is read, and is reported there.
    const failure = await store.read(async () => undefined).catch((error: unknown) => error);
    if (!(failure instanceof StoreMissingError)) return;
    missing.push(failure);
  }
  const fact = missing[0]?.fact ?? "No store was named";
  throw new StoreMissingError(
    `${fact}, so nothing to back up. Point --home at your Hermes folder, or add --history.`,
    fact,
  );
}
