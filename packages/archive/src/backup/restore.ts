import { join } from "node:path";
import {
  type Candidates,
  FileError,
  matchReference,
  TurnkeepError,
  UnknownSessionError,
} from "@turnkeep/core/internal";
import { expandPath, Staging } from "@turnkeep/store";
import { type Offer, parentsFirst } from "@turnkeep/sync";
import { type Decrypt, decryptionWith } from "../files/age.js";
import type { Destination, ImportOptions } from "../import/import.js";
import { type ImportedConversation, type ImportReport, refusedFile, reportOf } from "../import/report.js";
import { byConversation, catalogueOf } from "./catalogue.js";
import { type Line, linesOf } from "./lines.js";
import type { BackupFile } from "./manifest.js";
import { assertHasProfile, inProfile, needsIdentity, stageBackupFile, withBackupFile } from "./reading.js";

export interface RestoreRequest extends ImportOptions {
  /** Only this profile of the backup. */
  profile?: string;
  /** Only this conversation: an id, a unique prefix or a title. */
  sessionId?: string;
}

/** One conversation of the backup. */
interface Entry {
  profile: string;
  id: string;
  /** The sessions of all its files. */
  ids: string[];
  parentId: string | null;
  files: BackupFile[];
}

function entryOf(files: BackupFile[]): Entry {
  const { profile, id, parent_id } = files.at(-1) as BackupFile;
  const ids = files.flatMap((file) => [file.id, ...file.sessions.map((session) => session.id)]);
  return { profile, id, ids, parentId: parent_id, files };
}

/** The entries of the conversation that a reference means. Several profiles may each hold it. */
async function choose(
  folder: string,
  entries: Entry[],
  reference: string,
  decrypt: Decrypt | undefined,
): Promise<Entry[]> {
  const where = async (test: (id: string) => boolean): Promise<Entry[]> => entries.filter(({ ids }) => ids.some(test));
  // The manifest holds no titles, so this opens every file.
  const titled = async (title: string): Promise<Entry[]> => {
    const found = new Set<Entry>();
    for (const entry of entries) {
      for (const file of entry.files) {
        const holders = await withBackupFile(
          folder,
          file,
          decrypt,
          ({ reader }) => reader.idsTitled(title),
          () => [],
        );
        if (holders.length > 0) found.add(entry);
      }
    }
    return [...found];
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
  throw new UnknownSessionError(`The backup has no conversation '${reference}'. A restore with --dry-run lists them.`);
}

/** The line that keeps the conversation's ids: the first from which the destination has not parted. */
async function mainOf(destination: Destination, lines: Line[]): Promise<Line | undefined> {
  for (const line of lines.length > 1 ? lines : []) if (await destination.agreesWith(line.offers)) return line;
  return lines[0];
}

/** Restores the state that continues the others. One that has parted from it arrives beside it, as a copy. */
async function restoreLines(
  destination: Destination,
  lines: Line[],
  options: ImportOptions,
): Promise<ImportedConversation[]> {
  const main = await mainOf(destination, lines);
  if (!main) return [];
  const results = await destination.take(options.asCopy ? [main.fullest] : main.offers, options);
  for (const { fullest } of lines.filter((line) => line !== main)) {
    const note = `It has parted from ${main.fullest.snapshot.tip.id}, so both are restored.`;
    const offer = await destination.copyFor(fullest);
    for (const result of await destination.take([offer], { ...options, asCopy: false })) {
      results.push(result.outcome === "added" ? { ...result, notes: [note, ...result.notes] } : result);
    }
  }
  return results;
}

/** Imports a backup into the destination of each profile that it holds. */
export async function restoreInto(
  destinationOf: (profile: string) => Promise<Destination>,
  path: string,
  request: RestoreRequest = {},
): Promise<ImportReport> {
  const folder = expandPath(path);
  const decrypt = await decryptionWith(request.identity);
  const { files, damaged, encrypted, warnings } = await catalogueOf(folder, decrypt);
  if (encrypted && !decrypt) throw new FileError(needsIdentity(folder));
  assertHasProfile([...files, ...damaged], request.profile);
  const all = byConversation(inProfile(files, request.profile)).map(entryOf);
  const entries = request.sessionId === undefined ? all : await choose(folder, all, request.sessionId, decrypt);

  const conversations: ImportedConversation[] = [];
  const refuse = ({ file, id, profile }: Pick<BackupFile, "file" | "id" | "profile">, error: unknown): undefined => {
    if (!(error instanceof TurnkeepError)) throw error;
    conversations.push({ ...refusedFile(join(folder, file), error.message), id, profile });
  };
  for (const file of inProfile(damaged, request.profile)) {
    if (entries === all || entries.some(({ ids }) => ids.includes(file.id))) refuse(file, new FileError(file.reason));
  }
  let done = 0;
  for (const profile of new Set(entries.map((entry) => entry.profile))) {
    let opening: Promise<Destination> | undefined;
    const own = entries.filter((entry) => entry.profile === profile);
    for (const entry of parentsFirst(own, (links) => links)) {
      request.onProgress?.(done++, entries.length);
      await Staging.use(async (staging) => {
        // A profile that cannot be opened refuses its own conversations, and stops no other.
        opening ??= destinationOf(profile);
        const destination = await opening;
        const offers: Offer[] = [];
        for (const file of entry.files) {
          const staged = await stageBackupFile(staging, folder, file, decrypt).catch((error) => refuse(file, error));
          if (staged) offers.push({ source: staged[0], ...staged[1] });
        }
        const results = await restoreLines(destination, await linesOf(offers), { ...request, onProgress: undefined });
        for (const result of results) conversations.push({ ...result, profile });
      }).catch((error) => refuse({ ...entry, file: entry.files.at(-1)?.file ?? "" }, error));
    }
  }
  return { ...reportOf(conversations, request), warnings };
}
