import { join } from "node:path";
import { orEmpty, type SessionSource } from "@turnkeep/core";
import { decryptionWith } from "../files/age.js";
import { Trials } from "../verify/round-trip.js";
import {
  failedVerdict,
  type Verdict,
  type VerifyReport,
  type VerifyRequest,
  verifyConversation,
} from "../verify/verify.js";
import { byConversation, catalogueOf, isOpened, keyOf, keysOf } from "./catalogue.js";
import { conversationsOf, fingerprintsOf } from "./changes.js";
import { damageOf } from "./files.js";
import { holdsState } from "./ledger.js";
import type { BackupFile } from "./manifest.js";
import { assertHasProfile, inProfile, needsIdentity, withBackupFile } from "./reading.js";
import type { NamedStore } from "./stores.js";

export interface BackupVerifyRequest extends VerifyRequest {
  /** Only this profile of the backup. */
  profile?: string;
}

/** The files of one conversation, the last written at the end. */
type Entry = BackupFile[];

/**
 * Finds the file to compare with each conversation of the home, and the conversations that have none. Of several, it
 * is the one that was written from the home's state. A file that has gone on from that state is not compared.
 */
async function matchWithHome(
  folder: string,
  entries: Entry[],
  stores: NamedStore[],
): Promise<{ homes: Map<BackupFile, SessionSource>; lacking: Verdict[]; unmatched: Set<Entry> }> {
  const homes = new Map<BackupFile, SessionSource>();
  const lacking: Verdict[] = [];
  const unmatched = new Set(entries);
  const bySession = new Map(entries.flatMap((entry) => entry.flatMap(keysOf).map((key) => [key, entry] as const)));
  for (const { name, store } of stores) {
    // One profile among several may have no store yet. If the only one has none, reading it gives the error.
    const conversations = await conversationsOf(stores.length === 1 ? store : orEmpty(store));
    const fingerprints = await fingerprintsOf(store, conversations);
    for (const conversation of conversations) {
      const entry = conversation.ids.map((id) => bySession.get(keyOf(name, id))).findLast(Boolean);
      if (entry) unmatched.delete(entry);
      const fingerprint = fingerprints.get(conversation);
      const holder = entry?.findLast((file) => holdsState(file, fingerprint));
      const file = holder ?? entry?.at(-1);
      if (!file) {
        const problem = `The backup lacks this conversation of profile ${name}.`;
        lacking.push({ ...failedVerdict(folder, problem), id: conversation.tip.id });
      } else if (!holder || holder.fingerprint === fingerprint) homes.set(file, store);
    }
  }
  return { homes, lacking, unmatched };
}

/** Checks every hash, and imports every file, the earlier ones too. Given stores, it also compares it with them. */
export async function verifyBackupAgainst(
  against: NamedStore[] | undefined,
  folder: string,
  request: BackupVerifyRequest = {},
): Promise<VerifyReport> {
  const decrypt = await decryptionWith(request.identity);
  const { damaged, encrypted, warnings, ...catalogue } = await catalogueOf(folder, decrypt);
  if (!against) assertHasProfile([...catalogue.files, ...damaged], request.profile);
  const files = inProfile(catalogue.files, request.profile);
  const entries = byConversation(files);
  const earlier = new Set(entries.flatMap((entry) => entry.slice(0, -1)));
  const { homes, lacking, unmatched } = await matchWithHome(folder, entries, against ?? []);
  // A backup keeps what the store has lost or forgotten. That is no fault, but no agreement either.
  const absent = new Set([...unmatched].map((entry) => entry.at(-1)));
  const conversations = inProfile(damaged, request.profile).map(
    ({ file, id, reason }): Verdict => ({ ...failedVerdict(join(folder, file), reason), id }),
  );
  const isClosed = encrypted && !decrypt;

  await Trials.use(async (trials) => {
    for (const [done, file] of files.entries()) {
      request.onProgress?.(done, files.length);
      const fail = (problem: string): Verdict => ({ ...failedVerdict(join(folder, file.file), problem), id: file.id });
      if (isClosed) {
        const damage = await damageOf(folder, file);
        if (damage) conversations.push(fail(damage));
        continue;
      }
      const home = homes.get(file);
      const owner = absent.has(file) ? (against?.find(({ name }) => name === file.profile) ?? against?.[0]) : undefined;
      const absentFrom = owner && orEmpty(owner.store);
      const verdict = await withBackupFile(
        folder,
        file,
        decrypt,
        (staged, found) => verifyConversation(trials, staged, found, home, { rowsOnly: true, absentFrom }),
        fail,
      );
      if (earlier.has(file)) verdict.earlier = true;
      const isMiscounted =
        !verdict.problem &&
        isOpened(file) &&
        (verdict.id !== file.id || verdict.messages !== file.live + file.archived);
      conversations.push(isMiscounted ? fail(`${file.file} does not hold what the manifest says.`) : verdict);
    }
  });
  if (isClosed) conversations.push(failedVerdict(folder, `Only the hashes were checked. ${needsIdentity(folder)}`));
  conversations.push(...lacking);
  return { ok: conversations.every(({ problem }) => !problem), conversations, warnings };
}
