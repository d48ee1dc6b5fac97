/** The manifest of a backup folder. docs/backup.md describes it. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { FileError, isObject, messageOf, parseJson } from "@turnkeep/core/internal";
import * as z from "zod/mini";
import { Output } from "../files/output.js";
import { FILES, filesIn } from "./files.js";

const VERSION = 1;
export const LOCK = ".turnkeep-backup.lock";

const sessionLedger = z.object({
  id: z.string(),
  rows: z.number(),
  digest: z.string(),
  last_row_id: z.number(),
  /** The first and last id of each range of rows that were undone, and so are not in the file. */
  left_out: z.array(z.tuple([z.number(), z.number()])),
  /** A hash of each undo mark. A file of format 1 has no such list. */
  marks: z.optional(z.array(z.string())),
});

const onDisk = {
  /** The path within the backup. A backup may come from anywhere, so it must not name a file outside itself. */
  file: z.string().check(z.regex(/^profiles\/[\w-]+\/[\w+-][\w+.-]*$/)),
  sha256: z.string(),
  bytes: z.number(),
  live: z.number(),
  archived: z.number(),
  saved_at: z.string(),
};

const contents = z.object({
  /** The id of the conversation's tip. */
  id: z.string(),
  /** The parent of the conversation's first session. */
  parent_id: z.nullable(z.string()),
  /** A hash of all that the database held of the conversation. It is empty for an adopted file. */
  fingerprint: z.string(),
  /** The start of the fingerprint of each other state of the conversation that this file is proven to hold. */
  covers: z.optional(z.array(z.string())),
  /** A hash of the machine's name and the store's place. */
  origin: z.optional(z.string()),
  /** It is empty for a file that could not be opened. */
  sessions: z.array(sessionLedger),
  /** A hash of the rows that a branch takes from its parent. */
  inherited: z.optional(z.string()),
  recipients: z.array(z.string()),
});

const entry = z.extend(contents, {
  ...onDisk,
  profile: z.string(),
  /** The conversation's other files, oldest first. */
  earlier: z.array(z.extend(z.partial(contents), onDisk)),
});

const manifest = z.object({
  turnkeep_backup: z.literal(VERSION),
  encrypted: z.boolean(),
  conversations: z.array(entry),
});

/** One state of one conversation. */
export type BackupFile = Omit<z.infer<typeof entry>, "earlier">;
/** A ledger tells, without opening the file, whether the database still has all the rows in it. */
export type SessionLedger = z.infer<typeof sessionLedger>;

const manifestPath = (folder: string): string => join(folder, "manifest.json");

export const hasManifest = (folder: string): boolean => existsSync(manifestPath(folder));

/** A backup that has lost its manifest still counts. */
export function isBackup(folder: string): boolean {
  return (
    existsSync(join(folder, LOCK)) ||
    (hasManifest(folder) && textOf(folder).includes('"turnkeep_backup"')) ||
    filesIn(folder).found.length > 0
  );
}

/** Whether something else has put a file or a folder where a backup has its own. */
export const isForeign = (folder: string): boolean =>
  (hasManifest(folder) || existsSync(join(folder, FILES))) && !isBackup(folder);

function textOf(folder: string): string {
  try {
    return readFileSync(manifestPath(folder), "utf8");
  } catch (error) {
    throw new FileError(`Cannot read ${manifestPath(folder)}: ${messageOf(error)}.`);
  }
}

/** The files that the manifest names. If it is lost or damaged, there are none, and `problem` says so. */
export function readManifest(folder: string): { files: BackupFile[]; problem?: string } {
  if (!hasManifest(folder)) {
    if (filesIn(folder).found.length > 0) return { files: [], problem: `${folder} has no manifest.json.` };
    throw new FileError(
      `${folder} has no manifest.json and no backup files. Name the folder that \`turnkeep backup\` wrote.`,
    );
  }
  const value = parseJson(textOf(folder));
  if (isObject(value) && Number(value.turnkeep_backup) > VERSION)
    throw new FileError(`${folder} was written by a newer turnkeep. Update turnkeep.`);
  const { data, error } = manifest.safeParse(value);
  if (data) {
    const files = data.conversations.flatMap(({ earlier, ...last }) => {
      const { profile, id, parent_id } = last;
      const unknown = { profile, id, parent_id, fingerprint: "", sessions: [], recipients: [] };
      return [...earlier.map((file) => ({ ...unknown, ...file })), last];
    });
    // Two machines may each have listed the same file.
    return { files: [...new Map(files.map((file) => [file.file, file])).values()] };
  }
  const field = z.core.toDotPath(error.issues[0]?.path ?? []);
  const cause = field ? `${field} is missing or wrong` : "it holds no JSON object";
  if (isBackup(folder)) return { files: [], problem: `${manifestPath(folder)} is damaged: ${cause}.` };
  throw new FileError(`${manifestPath(folder)} is not turnkeep's. Name the folder that \`turnkeep backup\` wrote.`);
}

/** Replaces the manifest in one step. Each conversation is a list of its files, the last written at the end. */
export function writeManifest(folder: string, encrypted: boolean, conversations: BackupFile[][]): Promise<unknown> {
  const entries = conversations
    .map((files) => `\n    ${JSON.stringify({ ...files.at(-1), earlier: files.slice(0, -1) })}`)
    .join(",");
  return Output.to(manifestPath(folder), true, async (output) => {
    await output.write([
      `{\n  "turnkeep_backup": ${VERSION},\n  "encrypted": ${encrypted},\n  "conversations": [${entries}\n  ]\n}\n`,
    ]);
    return output.finish("");
  });
}
