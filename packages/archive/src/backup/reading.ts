/** What restoring and verifying a backup share. */
import { join } from "node:path";
import { ConfigError, type Conversation, FileError, TurnkeepError } from "@turnkeep/core/internal";
import { profileName, Staging } from "@turnkeep/store";
import type { Decrypt } from "../files/age.js";
import { type Staged, stageFile } from "../import/stage.js";
import { type BackupFile, damageOf, type Entry, type Manifest } from "./manifest.js";

export const needsIdentity = (folder: string): string =>
  `The backup in ${folder} is encrypted. Pass its key with --identity FILE.`;

/** The entries of one profile, however the user spelled its name, or all entries. */
export function entriesIn({ conversations }: Manifest, profile: string | undefined): Entry[] {
  return conversations.filter((entry) => profile === undefined || profileName(entry.profile) === profileName(profile));
}

/** Like `entriesIn`, but a profile that the backup lacks is an error. */
export function entriesOf(manifest: Manifest, profile: string | undefined): Entry[] {
  const entries = entriesIn(manifest, profile);
  if (profile === undefined || entries.length > 0) return entries;
  const known = [...new Set(manifest.conversations.map((entry) => entry.profile))].join(", ");
  throw new ConfigError(`The backup has no profile '${profile}'. It has: ${known || "none"}.`);
}

/** Checks a file's hash, stages it, and hands its conversation to `use`. A file that cannot be read goes to `orElse`. */
export async function withBackupFile<T>(
  folder: string,
  file: BackupFile,
  decrypt: Decrypt | undefined,
  use: (staged: Staged, conversation: Conversation) => Promise<T>,
  orElse: (reason: string) => T,
): Promise<T> {
  const damage = await damageOf(folder, file);
  if (damage) return orElse(damage);
  return Staging.use(async (staging) => {
    const staged = await stageFile(staging, join(folder, file.file), decrypt);
    const [conversation, another] = staged.conversations;
    if (!conversation || another) throw new FileError(`${staged.name} does not hold one conversation.`);
    return use(staged, conversation);
  }).catch((error) => {
    if (error instanceof TurnkeepError) return orElse(error.message);
    throw error;
  });
}
