import {
  FileError,
  loadSaveSnapshot,
  orEmpty,
  type SessionSource,
  StoreBusyError,
  TurnkeepError,
  UnknownSessionError,
  UsageError,
} from "@turnkeep/core";
import { expandPath } from "@turnkeep/store";
import { encryptionTo } from "../files/age.js";
import { conversationsOf, fingerprintsOf } from "./changes.js";
import { BackupFolder } from "./folder.js";
import { isStillStored } from "./ledger.js";
import { type BackupFile, damageOf, type Entry } from "./manifest.js";
import { assertAnyExists, type NamedStore } from "./stores.js";
import { type Destination, writeEntry } from "./write-entry.js";

export interface BackupRequest {
  /** age recipients, or files of them. */
  encryptTo?: string[];
  onProgress?: (done: number, total: number) => void;
}

export interface BackupReport {
  ok: boolean;
  folder: string;
  written: number;
  unchanged: number;
  /** Conversations that the home no longer has, and that stay in the backup. */
  kept: number;
  /** An entry with no id means that the whole profile failed. */
  failed: { profile: string; id: string | null; reason: string }[];
  warnings: string[];
}

const asFile = ({ file, sha256, bytes, live, archived, saved_at }: Entry): BackupFile => ({
  file,
  sha256,
  bytes,
  live,
  archived,
  saved_at,
});

class BackupRun {
  constructor(
    private readonly folder: BackupFolder,
    private readonly encryption: Destination["encryption"],
    private readonly report: BackupReport,
    private readonly onProgress: BackupRequest["onProgress"],
  ) {}

  async #isCurrent(entry: Entry | undefined, fingerprint: string | undefined): Promise<boolean> {
    if (
      !entry ||
      entry.fingerprint !== fingerprint ||
      String(entry.recipients) !== String(this.encryption?.recipients ?? [])
    )
      return false;
    const damage = await damageOf(this.folder.path, entry);
    if (damage) this.report.warnings.push(`${entry.file} was missing or damaged, and is written again.`);
    return !damage;
  }

  #write(store: SessionSource, profile: string, id: string): Promise<void> {
    const { folder, encryption, report } = this;
    return loadSaveSnapshot(store, { id }, async (snapshot) => {
      const entry = await writeEntry(snapshot, { folder: folder.path, profile, encryption });
      const replaced = folder.holding(
        profile,
        snapshot.sessions.map((session) => session.id),
      );
      for (const old of replaced) {
        entry.earlier.push(...old.earlier);
        let isCovered = true;
        for (const ledger of old.sessions) isCovered &&= await isStillStored(snapshot, ledger);
        if (isCovered) continue;
        entry.earlier.push(asFile(old));
        report.warnings.push(
          `Rows of ${entry.id} in profile ${profile} vanished without being undone. The earlier file stays: ${old.file}`,
        );
      }
      return { replaced, entry };
    }).then(({ replaced, entry }) => folder.replace(replaced, entry));
  }

  async backUp({ name: profile, store }: NamedStore): Promise<void> {
    const { folder, report } = this;
    const conversations = await conversationsOf(orEmpty(store));
    const fingerprints = await fingerprintsOf(
      store,
      conversations.filter(({ ids }) => folder.holding(profile, ids).length > 0),
    );
    for (const [done, conversation] of conversations.entries()) {
      this.onProgress?.(done, conversations.length);
      const [entry] = folder.holding(profile, [conversation.tip.id]);
      try {
        if (entry && (await this.#isCurrent(entry, fingerprints.get(conversation)))) {
          folder.confirm(entry);
          report.unchanged++;
        } else {
          await this.#write(store, profile, conversation.tip.id);
          report.written++;
        }
      } catch (error) {
        // The agent has deleted the conversation since the run began.
        if (error instanceof UnknownSessionError) continue;
        // A full disk or a lock would fail every other conversation too.
        if (!(error instanceof TurnkeepError) || error instanceof FileError || error instanceof StoreBusyError)
          throw error;
        report.failed.push({ profile, id: conversation.tip.id, reason: error.message });
      }
    }
    const present = new Set(conversations.flatMap(({ ids }) => ids));
    report.kept += folder.entries.filter(
      (entry) => entry.profile === profile && !entry.sessions.some(({ id }) => present.has(id)),
    ).length;
  }
}

/** Brings a backup folder up to date with these stores. It only ever gains: what the home has lost stays in it. */
export async function backUpStores(
  stores: NamedStore[],
  path: string,
  request: BackupRequest = {},
): Promise<BackupReport> {
  // An unset shell variable must not send a backup to the working folder.
  if (path === "" || path === "-") throw new UsageError("Name the backup's folder. It cannot go to stdout.");
  await assertAnyExists(stores);
  const encryption = request.encryptTo && (await encryptionTo(request.encryptTo));
  const report: BackupReport = {
    ok: true,
    folder: expandPath(path),
    written: 0,
    unchanged: 0,
    kept: 0,
    failed: [],
    warnings: [],
  };
  await BackupFolder.use(report.folder, encryption !== undefined, async (folder) => {
    const run = new BackupRun(folder, encryption, report, request.onProgress);
    for (const named of stores) {
      await run.backUp(named).catch((error) => {
        if (!(error instanceof TurnkeepError)) throw error;
        report.failed.push({ profile: named.name, id: null, reason: error.message });
      });
    }
    await folder.commit();
  });
  return { ...report, ok: report.failed.length === 0 };
}
