import { backUpStores, restoreInto } from "@turnkeep/archive";
import { formatCount, oneLine } from "@turnkeep/core/internal";
import { foldersPassedOver, resolveHome } from "@turnkeep/store";
import type { Command } from "commander";
import { collect, homeOptionsOf } from "../options.js";
import { destinationOf, historyAt, storesOf, usesHistory } from "../stores.js";
import { EXIT, notice, print, printJson, withProgress } from "../terminal.js";
import { type ImportFlags, reportImport, withImportOptions } from "./import.js";

export function addBackup(program: Command): void {
  const command = program
    .command("backup")
    .summary("back up every profile, incrementally and verified")
    .description("Bring a backup folder up to date. Each new file is proven to import before the manifest names it.")
    .argument("<dir>", "the backup's folder")
    .option("--encrypt-to <recipient>", "an age public key, or a file of them; may be repeated", collect)
    .option("--json", "report as JSON")
    .action(async (dir: string, { encryptTo, json }: { encryptTo?: string[]; json?: boolean }) => {
      const stores = await storesOf(command);
      const report = await withProgress("Backing up", (onProgress) =>
        backUpStores(stores, dir, { encryptTo, onProgress }),
      );
      const options = homeOptionsOf(command);
      for (const path of options.profile === undefined && !usesHistory(command)
        ? foldersPassedOver(resolveHome(options))
        : [])
        report.warnings.push(`Passed over ${path}, since no profile can have that name. Rename it to back it up.`);
      for (const warning of report.warnings) notice(warning);
      for (const { profile, id, reason } of report.failed)
        notice(`${id === null ? "Profile" : `${id} in profile`} ${profile} was not backed up: ${reason}`);
      const [written, unchanged, kept, failed] = [
        report.written,
        report.unchanged,
        report.kept,
        report.failed.length,
      ].map(formatCount);
      if (json) printJson(report);
      else
        print(
          `${oneLine(report.folder)}: ${written} written and verified, ${unchanged} unchanged, ${kept} kept that the ${usesHistory(command) ? "history" : "home"} no longer has, ${failed} failed.`,
        );
      if (!report.ok) process.exitCode = EXIT.failed;
    });
}

export function addRestore(program: Command): void {
  const command = program
    .command("restore")
    .summary("import a backup into an empty home or a live one")
    .description(
      "Import the furthest state of each conversation, and create the profiles that the home lacks. Nothing is deleted.",
    )
    .argument("<dir>", "the backup's folder")
    .option("--session-id <id>", "only this conversation: an id, a unique prefix or a title");
  withImportOptions(command).action(async (dir: string, flags: ImportFlags & { sessionId?: string }) => {
    const options = homeOptionsOf(command);
    const home = usesHistory(command) ? (await historyAt()).name : resolveHome(options);
    const request = { ...flags, profile: options.profile };
    const report = await withProgress("Restoring", (onProgress) =>
      restoreInto((name) => destinationOf(command, flags, name), dir, { ...request, onProgress }),
    );
    const named = { home, ...report };
    if (!flags.json) print(`${flags.dryRun ? "Would restore" : "Restoring"} into ${oneLine(home)}`);
    reportImport(named, flags);
  });
}
