import { join } from "node:path";
import { AmbiguousSessionError, FileError, recordsOf, shellWord, titleOf, UnknownSessionError } from "@turnkeep/core";
import { expandPath, profileAt } from "@turnkeep/store";
import { type Decrypt, decryptionWith } from "../files/age.js";
import {
  type ImportReport,
  type ImportRequest,
  parentsFirst,
  refusedFile,
  reportOf,
  withImporter,
} from "../import/import.js";
import type { ImportedConversation } from "../import/importer.js";
import { type Entry, readManifest } from "./manifest.js";
import { entriesOf, needsIdentity, withBackupFile } from "./reading.js";

export interface RestoreRequest extends Omit<ImportRequest, "sources" | "confirm"> {
  /** Only this profile of the backup. */
  profile?: string;
  /** Only this conversation: an id, a unique prefix or a title. */
  sessionId?: string;
}

/** The manifest holds no titles, so this opens the files. That is why a prefix is tried first here. */
async function entriesTitled(
  folder: string,
  entries: Entry[],
  title: string,
  decrypt: Decrypt | undefined,
): Promise<Entry[]> {
  const found: Entry[] = [];
  for (const entry of entries) {
    const own = await withBackupFile(
      folder,
      entry,
      decrypt,
      async ({ file }, { ids }) => titleOf(await recordsOf(file, ids)),
      () => undefined,
    );
    if (own === title) found.push(entry);
  }
  return found;
}

async function choose(
  folder: string,
  entries: Entry[],
  reference: string,
  decrypt: Decrypt | undefined,
): Promise<Entry[]> {
  const where = (test: (id: string) => boolean): Entry[] =>
    entries.filter(({ sessions }) => sessions.some(({ id }) => test(id)));
  let found = where((id) => id === reference);
  if (found.length === 0 && reference) found = where((id) => id.startsWith(reference));
  if (found.length === 0) found = await entriesTitled(folder, entries, reference, decrypt);
  const ids = [...new Set(found.map(({ id }) => id))];
  if (ids.length > 1) throw new AmbiguousSessionError(reference, ids);
  if (ids.length === 0)
    throw new UnknownSessionError(`The backup has no conversation '${reference}'. Its manifest.json lists the ids.`);
  return found;
}

function noteOnEarlier(folder: string, { id, profile, earlier }: Entry, isEncrypted: boolean): string[] {
  const flags = `--as-copy --profile ${profile}${isEncrypted ? " --identity FILE" : ""}`;
  return earlier.map(
    ({ file }) =>
      `An earlier file of ${id} has rows that later vanished: turnkeep sessions import ${shellWord(join(folder, file))} ${flags}`,
  );
}

/** Imports a backup's newest files into a home, and creates the profiles that it lacks. */
export async function restore(home: string, path: string, request: RestoreRequest = {}): Promise<ImportReport> {
  const folder = expandPath(path);
  const manifest = readManifest(folder);
  const decrypt = await decryptionWith(request.identity);
  if (manifest.encrypted && !decrypt) throw new FileError(needsIdentity(folder));
  const all = entriesOf(manifest, request.profile);
  const entries = request.sessionId === undefined ? all : await choose(folder, all, request.sessionId, decrypt);

  const conversations: ImportedConversation[] = [];
  for (const profile of [...new Set(entries.map((entry) => entry.profile))].map((name) => profileAt(home, name))) {
    const own = entries.filter((entry) => entry.profile === profile.name);
    await withImporter(profile, request, async (importer) => {
      for (const entry of parentsFirst(own, ({ sessions, parent_id }) => ({
        ids: sessions.map(({ id }) => id),
        parentId: parent_id,
      }))) {
        request.onProgress?.(conversations.length, entries.length);
        const refuse = (reason: string): ImportedConversation => ({
          ...refusedFile(join(folder, entry.file), reason),
          id: entry.id,
        });
        const imported = await withBackupFile(
          folder,
          entry,
          decrypt,
          (staged, found) => importer.import(staged, found),
          refuse,
        );
        conversations.push({ ...imported, profile: profile.name });
      }
    });
  }
  return {
    ...reportOf(conversations, request),
    warnings: entries.flatMap((entry) => noteOnEarlier(folder, entry, manifest.encrypted)),
  };
}
