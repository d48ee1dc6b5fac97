import { type ImportReport, importSessions } from "@turnkeep/archive";
import { oneLine, plural } from "@turnkeep/core";
import type { Command } from "commander";
import { identityOption, profileOf, sourceOf } from "../options.js";
import { EXIT, notice, print, printJson, withProgress } from "../terminal.js";

export interface ImportFlags {
  dryRun?: boolean;
  asCopy?: boolean;
  offline?: boolean;
  identity?: string[];
  json?: boolean;
}

export function withImportOptions(command: Command): Command {
  return command
    .option("--dry-run", "print the plan, and write nothing")
    .option("--as-copy", "where a file and the home differ, keep both")
    .option("--offline", "Hermes is stopped, so a conversation may take longer than 8 s to write")
    .addOption(identityOption())
    .option("--json", "report as JSON");
}

export function reportImport(report: ImportReport, { json }: ImportFlags): void {
  const { added, updated, skipped, refused } = report;
  if (refused > 0) process.exitCode = EXIT.failed;
  for (const warning of report.warnings) notice(warning);
  for (const { id, title, profile, outcome, messages, notes } of report.conversations) {
    if (outcome === "refused") notice(`${id === null ? "" : `Refused ${id}: `}${notes.join(" ")}`);
    if (json || id === null) continue;
    print(
      `${outcome.padEnd(8)} ${oneLine([profile && profile !== "default" && `${profile}:`, id, title && `"${title}"`, messages > 0 && `(${plural(messages, "message")})`].filter(Boolean).join(" "))}`,
    );
    if (outcome !== "refused") for (const note of notes) print(`         ${oneLine(note)}`);
  }
  if (report.ignored.length > 0) notice(`Passed over ${plural(report.ignored.length, "file")} with no conversation.`);
  if (json) printJson(report);
  else if (report.conversations.some(({ id }) => id !== null))
    print(`${added} added, ${updated} updated, ${skipped} skipped, ${refused} refused.`);
  if (report.dryRun) notice("This was a dry run: nothing was written.");
}

export function addImport(sessions: Command): void {
  const command = sessions
    .command("import")
    .summary("import snapshots, exports and Hermes' own saves")
    .description("Import conversations. Each lands whole or not at all, and a second import adds nothing.")
    .argument("<path...>", "files, folders, or - for stdin; gzipped or not");
  withImportOptions(command).action(async (paths: string[], flags: ImportFlags) => {
    const request = { ...flags, sources: paths.map(sourceOf) };
    reportImport(
      await withProgress("Importing", (onProgress) => importSessions(profileOf(command), { ...request, onProgress })),
      flags,
    );
  });
}
