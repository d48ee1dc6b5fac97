import { join } from "node:path";
import { openStore, type Profile } from "@turnkeep/store";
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
import { entriesOf, needsIdentity, withBackupFile } from "./reading.js";

export interface BackupVerifyRequest extends Omit<VerifyRequest, "against"> {
  /** Only this profile of the backup. */
  profile?: string;
  /** Also list what the backup lacks of these profiles. */
  against?: Profile[];
}

/** For each entry that is still in the home, its profile there; and the conversations that have no entry. */
async function matchWithHome(
  folder: string,
  entries: Entry[],
  profiles: Profile[],
): Promise<{ homes: Map<Entry, Profile>; lacking: Verdict[] }> {
  const homes = new Map<Entry, Profile>();
  const lacking: Verdict[] = [];
  for (const profile of profiles) {
    const own = entries.filter((entry) => entry.profile === profile.name);
    const bySession = new Map(own.flatMap((entry) => entry.sessions.map(({ id }) => [id, entry] as const)));
    const store = openStore(profile);
    // A home with no database at all is an error, which reading it gives.
    for (const { ids, tip } of (await store.exists()) || profiles.length === 1 ? await conversationsOf(store) : []) {
      const entry = ids.map((id) => bySession.get(id)).findLast(Boolean);
      if (entry) homes.set(entry, profile);
      else
        lacking.push({
          ...failedVerdict(folder, `The backup lacks this conversation of profile ${profile.name}.`),
          id: tip.id,
        });
    }
  }
  return { homes, lacking };
}

/** Checks every hash, and imports every file, the earlier ones too. */
export async function verifyBackup(folder: string, request: BackupVerifyRequest = {}): Promise<VerifyReport> {
  const manifest = readManifest(folder);
  const decrypt = await decryptionWith(request.identity);
  const entries = request.against
    ? manifest.conversations.filter(({ profile }) => profile === (request.profile ?? profile))
    : entriesOf(manifest, request.profile);
  const files = entries.flatMap((entry) => [entry, ...entry.earlier].map((file): [Entry, BackupFile] => [entry, file]));
  const { homes, lacking } = await matchWithHome(folder, entries, request.against ?? []);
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
