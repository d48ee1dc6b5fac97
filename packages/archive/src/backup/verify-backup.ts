import { join } from "node:path";
import { orEmpty, type SessionSource } from "@turnkeep/core";
import { decryptionWith } from "../files/age.js";
import {
  failedVerdict,
  type Verdict,
  type VerifyReport,
  type VerifyRequest,
  verifyConversation,
} from "../verify/verify.js";
import { conversationsOf } from "./changes.js";
import { type BackupFile, damageOf, type Entry, readManifest } from "./manifest.js";
import { entriesIn, entriesOf, needsIdentity, withBackupFile } from "./reading.js";
import type { NamedStore } from "./stores.js";

export interface BackupVerifyRequest extends VerifyRequest {
  /** Only this profile of the backup. */
  profile?: string;
}

/** Finds the store of each entry that is still in the home, and the conversations that have no entry. */
async function matchWithHome(
  folder: string,
  entries: Entry[],
  stores: NamedStore[],
): Promise<{ homes: Map<Entry, SessionSource>; lacking: Verdict[] }> {
  const homes = new Map<Entry, SessionSource>();
  const lacking: Verdict[] = [];
  for (const { name, store } of stores) {
    const own = entries.filter((entry) => entry.profile === name);
    const bySession = new Map(own.flatMap((entry) => entry.sessions.map(({ id }) => [id, entry] as const)));
    // One profile among several may have no store yet. If the only one has none, reading it gives the error.
    for (const { ids, tip } of await conversationsOf(stores.length === 1 ? store : orEmpty(store))) {
      const entry = ids.map((id) => bySession.get(id)).findLast(Boolean);
      if (entry) homes.set(entry, store);
      else
        lacking.push({
          ...failedVerdict(folder, `The backup lacks this conversation of profile ${name}.`),
          id: tip.id,
        });
    }
  }
  return { homes, lacking };
}

/** Checks every hash, and imports every file, the earlier ones too. Given stores, it also compares it with them. */
export async function verifyBackupAgainst(
  against: NamedStore[] | undefined,
  folder: string,
  request: BackupVerifyRequest = {},
): Promise<VerifyReport> {
  const manifest = readManifest(folder);
  const decrypt = await decryptionWith(request.identity);
  const entries = against ? entriesIn(manifest, request.profile) : entriesOf(manifest, request.profile);
  const files = entries.flatMap((entry) => [entry, ...entry.earlier].map((file): [Entry, BackupFile] => [entry, file]));
  const { homes, lacking } = await matchWithHome(folder, entries, against ?? []);
  const conversations: Verdict[] = [];
  const isClosed = manifest.encrypted && !decrypt;

  for (const [done, [entry, file]] of files.entries()) {
    request.onProgress?.(done, files.length);
    const fail = (problem: string): Verdict => ({ ...failedVerdict(join(folder, file.file), problem), id: entry.id });
    if (isClosed) {
      const damage = await damageOf(folder, file);
      if (damage) conversations.push(fail(damage));
      continue;
    }
    const home = file === entry ? homes.get(entry) : undefined;
    const verdict = await withBackupFile(
      folder,
      file,
      decrypt,
      (staged, found) => verifyConversation(staged, found, home),
      fail,
    );
    const isMiscounted =
      !verdict.problem &&
      ((verdict.id !== entry.id && file === entry) || verdict.messages !== file.live + file.archived);
    conversations.push(isMiscounted ? fail(`${file.file} does not hold what the manifest says.`) : verdict);
  }
  if (isClosed) conversations.push(failedVerdict(folder, `Only the hashes were checked. ${needsIdentity(folder)}`));
  conversations.push(...lacking);
  return { ok: conversations.every(({ problem }) => !problem), conversations, warnings: [] };
}
