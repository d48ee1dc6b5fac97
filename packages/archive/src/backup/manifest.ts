/** The manifest of a backup folder. docs/backup.md describes it. */
import { createHash } from "node:crypto";
import { createReadStream, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { FileError, isObject, messageOf, parseJson } from "@turnkeep/core/internal";
import * as z from "zod/mini";
import { Output } from "../files/output.js";

const VERSION = 1;
export const LOCK = ".turnkeep-backup.lock";
export const FILES = "profiles";

const backupFile = z.object({
  /** The path within the backup. A backup may come from anywhere, so it must not name a file outside itself. */
  file: z.string().check(z.regex(/^profiles\/[\w-]+\/[\w+-][\w+.-]*$/)),
  sha256: z.string(),
  bytes: z.number(),
  live: z.number(),
  archived: z.number(),
  saved_at: z.string(),
});

const sessionLedger = z.object({
  id: z.string(),
  rows: z.number(),
  digest: z.string(),
  last_row_id: z.number(),
  /** The first and last id of each range of rows that were undone, and so are not in the file. */
  left_out: z.array(z.tuple([z.number(), z.number()])),
});

const entry = z.extend(backupFile, {
  profile: z.string(),
  /** The id of the conversation's tip. */
  id: z.string(),
  /** The parent of the conversation's first session. */
  parent_id: z.nullable(z.string()),
  /** A hash of all that the database held of the conversation. */
  fingerprint: z.string(),
  sessions: z.array(sessionLedger),
  recipients: z.array(z.string()),
  /** Files that hold rows which later vanished, oldest first. */
  earlier: z.array(backupFile),
});

const manifest = z.object({
  turnkeep_backup: z.literal(VERSION),
  encrypted: z.boolean(),
  conversations: z.array(entry),
});

export type BackupFile = z.infer<typeof backupFile>;
/** A ledger tells, without opening the file, whether the database still has all the rows in it. */
export type SessionLedger = z.infer<typeof sessionLedger>;
export type Entry = z.infer<typeof entry>;

export interface Manifest {
  encrypted: boolean;
  conversations: Entry[];
}

const manifestPath = (folder: string): string => join(folder, "manifest.json");

export const hasManifest = (folder: string): boolean => existsSync(manifestPath(folder));

/** A backup that has lost its manifest still counts, so that it cannot pass for a folder of sound files. */
export function isBackup(folder: string): boolean {
  return (
    existsSync(join(folder, LOCK)) ||
    (hasManifest(folder) && (existsSync(join(folder, FILES)) || textOf(folder).includes('"turnkeep_backup"')))
  );
}

function textOf(folder: string): string {
  try {
    return readFileSync(manifestPath(folder), "utf8");
  } catch (error) {
    if (hasManifest(folder)) throw new FileError(`Cannot read ${manifestPath(folder)}: ${messageOf(error)}.`);
    const wayOut = existsSync(join(folder, FILES))
      ? `\`turnkeep sessions import\` can still read the files in ${FILES}/.`
      : "Name the folder that `turnkeep backup` wrote.";
    throw new FileError(`${folder} has no manifest.json. ${wayOut}`);
  }
}

export function readManifest(folder: string): Manifest {
  const value = parseJson(textOf(folder));
  if (isObject(value) && Number(value.turnkeep_backup) > VERSION)
    throw new FileError(`${folder} was written by a newer turnkeep. Update turnkeep.`);
  const { data, error } = manifest.safeParse(value);
  if (data) return { encrypted: data.encrypted, conversations: data.conversations };
  const field = z.core.toDotPath(error.issues[0]?.path ?? []);
  const cause = field ? `${field} is missing or wrong` : "it holds no JSON object";
  throw new FileError(
    `${manifestPath(folder)} is damaged, or is not turnkeep's: ${cause}. Use another folder; \`turnkeep sessions import\` can still read the files in ${FILES}/.`,
  );
}

/** Replaces the manifest in one step. That step is what makes new files part of the backup. */
export function writeManifest(folder: string, { encrypted, conversations }: Manifest): Promise<unknown> {
  const entries = conversations.map((each) => `\n    ${JSON.stringify(each)}`).join(",");
  return Output.to(manifestPath(folder), true, async (output) => {
    await output.write([
      `{\n  "turnkeep_backup": ${VERSION},\n  "encrypted": ${encrypted},\n  "conversations": [${entries}\n  ]\n}\n`,
    ]);
    return output.finish("");
  });
}

export async function sha256Of(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}

/** What is wrong with a file of the backup, if anything. */
export async function damageOf(folder: string, { file, sha256 }: BackupFile): Promise<string | undefined> {
  const path = join(folder, file);
  if (!existsSync(path)) return `${path} is missing. Get it from another copy of the backup.`;
  const actual = await sha256Of(path).catch(messageOf);
  return actual === sha256
    ? undefined
    : `${path} is damaged: it does not have the manifest's SHA-256. Get it from another copy of the backup.`;
}
