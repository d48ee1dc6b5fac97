/** The operations on a profile's own database. Each only opens the store, and hands it on. */
import { openStore, type Profile } from "@turnkeep/store";
import { type BackupReport, type BackupRequest, backUpStores } from "./backup/backup.js";
import type { NamedStore } from "./backup/stores.js";
import { type BackupVerifyRequest, verifyBackupAgainst } from "./backup/verify-backup.js";
import { type ExportReport, type ExportRequest, exportFromStore } from "./export.js";
import type { Source } from "./import/stage.js";
import { type Held, type Saved, type SaveRequest, saveFromStore } from "./save.js";
import { type VerifyReport, type VerifyRequest, verifyFilesAgainst } from "./verify/verify.js";

const namedStoreOf = (profile: Profile): NamedStore => ({ name: profile.name, store: openStore(profile) });

export function saveSession(profile: Profile, request: SaveRequest & Held): Promise<Saved> {
  return saveFromStore(openStore(profile), request, profile);
}

export function exportSessions(profile: Profile, request: ExportRequest): Promise<ExportReport> {
  return exportFromStore(openStore(profile), request, profile);
}

export function verifyFiles(
  source: Source,
  request: VerifyRequest & { against?: Profile } = {},
): Promise<VerifyReport> {
  return verifyFilesAgainst(request.against && openStore(request.against), source, request);
}

export function backUp(profiles: Profile[], path: string, request?: BackupRequest): Promise<BackupReport> {
  return backUpStores(profiles.map(namedStoreOf), path, request);
}

export function verifyBackup(
  folder: string,
  request: BackupVerifyRequest & { against?: Profile[] } = {},
): Promise<VerifyReport> {
  return verifyBackupAgainst(request.against?.map(namedStoreOf), folder, request);
}
