import { isBackup, type VerifyReport, verifyBackupAgainst, verifyFilesAgainst } from "@turnkeep/archive";
import { formatCount, oneLine, plural } from "@turnkeep/core/internal";
import { expandPath } from "@turnkeep/store";
import type { Command } from "commander";
import { homeOptionsOf, identityOption, sourceOf } from "../options.js";
import { storeOf, storesOf, usesHistory } from "../stores.js";
import { EXIT, notice, type Progress, print, printJson, withProgress } from "../terminal.js";

interface Flags {
  againstHome?: boolean;
  identity?: string[];
  json?: boolean;
}

function agreementOf(store: string, { conversations }: VerifyReport): string {
  const absent = conversations.filter((verdict) => verdict.absent).length;
  if (absent === 0) return `, and the ${store} agrees`;
  const hasOthers = conversations.some((verdict) => !verdict.absent && !verdict.earlier);
  return `. The ${store} lacks ${formatCount(absent)} of them${hasOthers ? ", and agrees with the rest" : ""}`;
}

function show(report: VerifyReport, { json }: Flags, against: string | false | undefined): void {
  if (!report.ok) process.exitCode = EXIT.failed;
  for (const warning of report.warnings) notice(warning);
  for (const { id, problem, notes } of report.conversations) {
    if (problem) notice(id === null ? problem : `${id}: ${problem}`);
    if (!json) for (const note of notes) print(oneLine(`${id}: ${note}`));
  }
  const sound = report.conversations.filter(({ problem }) => !problem);
  const latest = sound.filter(({ earlier }) => !earlier);
  const messages = plural(
    latest.reduce((sum, verdict) => sum + verdict.messages, 0),
    "message",
  );
  if (json) printJson(report);
  else if (report.ok)
    print(
      `OK: ${plural(latest.length, "conversation")} with ${messages} came back whole from an import${against ? agreementOf(against, report) : ""}.`,
    );
  else if (report.conversations.some(({ id }) => id !== null))
    print(`FAILED: ${report.conversations.length - sound.length} of ${report.conversations.length}.`);
}

export function addVerify(program: Command): void {
  const command = program
    .command("verify")
    .summary("prove that a file or a backup imports again")
    .description("Import a file into a scratch store, export it again, and compare the two.")
    .argument("<path>", "a file, a folder, a backup, or - for stdin")
    .option("--against-home", "also compare it with the home's database")
    .addOption(identityOption())
    .option("--json", "report as JSON")
    .action(async (path: string, flags: Flags) => {
      const { identity } = flags;
      const against = usesHistory(command) ? "history" : flags.againstHome && "home";
      const verify = async (onProgress: Progress | undefined): Promise<VerifyReport> => {
        if (path === "-" || !isBackup(expandPath(path))) {
          return verifyFilesAgainst(against ? await storeOf(command) : undefined, sourceOf(path), {
            identity,
            onProgress,
          });
        }
        const request = { profile: homeOptionsOf(command).profile, identity, onProgress };
        return verifyBackupAgainst(against ? await storesOf(command) : undefined, expandPath(path), request);
      };
      show(await withProgress("Verifying", verify), flags, against);
    });
}
