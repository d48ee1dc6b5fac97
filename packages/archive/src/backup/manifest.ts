/** The manifest of a backup folder. docs/backup.md describes it. */
import { createHash } from "node:crypto";
import { createReadStream, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { FileError, isObject, type Json, messageOf, parseJson } from "@turnkeep/core";
import { Output } from "../files/output.js";

const VERSION = 1;
export const LOCK = ".turnkeep-backup.lock";
export const FILES = "profiles";

export interface BackupFile {
  /** Relative to the backup, with forward slashes. */
  file: string;
  sha256: string;
  bytes: number;
  live: number;
  archived: number;
  saved_at: string;
}

/** Enough to tell, without opening the file, whether the database still has all the rows in it. */
export interface SessionLedger {
  id: string;
  rows: number;
  digest: string;
  last_row_id: number;
  /** Ranges of row ids that were undone, and so are not in the file. */
  left_out: [from: number, to: number][];
}

export interface Entry extends BackupFile {
  profile: string;
  /** The tip's. */
  id: string;
  /** Of its first session. */
  parent_id: string | null;
  /** Of all that the database held of it. */
  fingerprint: string;
  sessions: SessionLedger[];
  recipients: string[];
  /** Files that hold rows which later vanished, oldest first. */
  earlier: BackupFile[];
}

export interface Manifest {
  encrypted: boolean;
  conversations: Entry[];
}

const manifestPath = (folder: string): string => join(folder, "manifest.json");

export const hasManifest = (folder: string): boolean => existsSync(manifestPath(folder));

/** Also a backup that has lost its manifest, which must not pass for a folder of sound files. */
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

/** A backup may come from anywhere, and must not name a file outside itself. */
const isFile = (value: Json): boolean =>
  isObject(value) && typeof value.sha256 === "string" && /^profiles\/[\w-]+\/[\w+-][\w+.-]*$/.test(String(value.file));

const isLedger = (value: Json): boolean =>
  isObject(value) &&
  typeof value.id === "string" &&
  Array.isArray(value.left_out) &&
  value.left_out.every(Array.isArray);

function isEntry(value: Json): boolean {
  if (!isObject(value) || !isFile(value) || typeof value.id !== "string" || typeof value.profile !== "string")
    return false;
  const { sessions, earlier, recipients } = value;
  return (
    Array.isArray(recipients) &&
    Array.isArray(sessions) &&
    sessions.every(isLedger) &&
    Array.isArray(earlier) &&
    earlier.every(isFile)
  );
}

export function readManifest(folder: string): Manifest {
  const value = parseJson(textOf(folder));
  const {
    turnkeep_backup: version,
    conversations,
    encrypted,
  } = isObject(value) ? value : ({} as Record<string, undefined>);
  if (Number(version) > VERSION) throw new FileError(`${folder} was written by a newer turnkeep. Update turnkeep.`);
  if (version === VERSION && Array.isArray(conversations) && conversations.every(isEntry)) {
    return { encrypted: encrypted === true, conversations: conversations as unknown as Entry[] };
  }
  throw new FileError(
    `${manifestPath(folder)} is damaged, or is not turnkeep's. Use another folder; \`turnkeep sessions import\` can still read the files in ${FILES}/.`,
  );
}

/** Replaces the manifest in one step. That step is what makes new files part of the backup. */
export function writeManifest(folder: string, { encrypted, conversations }: Manifest): Promise<unknown> {
  const entries = conversations.map((entry) => `\n    ${JSON.stringify(entry)}`).join(",");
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
