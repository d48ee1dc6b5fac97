import { join } from "node:path";
import { type Candidates, FileError, matchReference, shellWord, UnknownSessionError } from "@turnkeep/core/internal";
import { expandPath } from "@turnkeep/store";
import { parentsFirst } from "@turnkeep/sync";
import { type Decrypt, decryptionWith } from "../files/age.js";
import type { Destination, ImportOptions } from "../import/import.js";
import { type ImportedConversation, type ImportReport, refusedFile, reportOf } from "../import/report.js";
import { type Entry, readManifest } from "./manifest.js";
import { entriesOf, needsIdentity, withBackupFile } from "./reading.js";

export interface RestoreRequest extends ImportOptions {
  /** Only this profile of the backup. */
  profile?: string;
  /** Only this conversation: an id, a unique prefix or a title. */
  sessionId?: string;
}

/** The entries of the conversation that a reference means. Several profiles may each hold it. */
async function choose(
  folder: string,
  entries: Entry[],
  reference: string,
  decrypt: Decrypt | undefined,
): Promise<Entry[]> {
  const where = async (test: (id: string) => boolean): Promise<Entry[]> =>
    entries.filter(({ sessions }) => sessions.some(({ id }) => test(id)));
  // The manifest holds no titles, so this opens every file.
  const titled = async (title: string): Promise<Entry[]> => {
    const found: Entry[] = [];
    for (const entry of entries) {
      const holders = await withBackupFile(
        folder,
        entry,
        decrypt,
        ({ reader }) => reader.idsTitled(title),
        () => [],
      );
      if (holders.length > 0) found.push(entry);
    }
    return found;
  };
  let matched: Entry[] = [];
  const tipsOf = async (found: Promise<Entry[]>): Promise<string[]> => {
    matched = await found;
    return matched.map(({ id }) => id);
  };
  const candidates: Candidates = {
    withId: (wanted) => tipsOf(where((id) => id === wanted)),
    titled: (title) => tipsOf(titled(title)),
    withPrefix: (prefix) => tipsOf(where((id) => id.startsWith(prefix))),
  };
  if ((await matchReference(candidates, reference)) !== undefined) return matched;
  throw new UnknownSessionError(`The backup has no conversation '${reference}'. Its manifest.json lists the ids.`);
}

function noteOnEarlier(folder: string, { id, profile, earlier }: Entry, isEncrypted: boolean): string[] {
  const flags = `--as-copy --profile ${profile}${isEncrypted ? " --identity FILE" : ""}`;
  return earlier.map(
    ({ file }) =>
      `An earlier file of ${id} has rows that later vanished: turnkeep sessions import ${shellWord(join(folder, file))} ${flags}`,
  );
}

/** Imports a backup's newest files into the destination of each profile that it holds. */
export async function restoreInto(
  destinationOf: (profile: string) => Promise<Destination>,
  path: string,
  request: RestoreRequest = {},
): Promise<ImportReport> {
  const folder = expandPath(path);
  const manifest = readManifest(folder);
  const decrypt = await decryptionWith(request.identity);
  if (manifest.encrypted && !decrypt) throw new FileError(needsIdentity(folder));
  const all = entriesOf(manifest, request.profile);
  const entries = request.sessionId === undefined ? all : await choose(folder, all, request.sessionId, decrypt);

  const conversations: ImportedConversation[] = [];
  for (const profile of new Set(entries.map((entry) => entry.profile))) {
    const destination = await destinationOf(profile);
    const own = entries.filter((entry) => entry.profile === profile);
    const linksOf = ({ sessions, parent_id }: Entry) => ({ ids: sessions.map(({ id }) => id), parentId: parent_id });
    for (const entry of parentsFirst(own, linksOf)) {
      request.onProgress?.(conversations.length, entries.length);
      const imported = await withBackupFile(
        folder,
        entry,
        decrypt,
        (source, found) => destination.take([{ source, ...found }], { ...request, onProgress: undefined }),
        (reason) => [{ ...refusedFile(join(folder, entry.file), reason), id: entry.id }],
      );
      for (const one of imported) conversations.push({ ...one, profile });
    }
  }
  return {
    ...reportOf(conversations, request),
    warnings: entries.flatMap((entry) => noteOnEarlier(folder, entry, manifest.encrypted)),
  };
}
