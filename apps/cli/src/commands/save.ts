import { describeMasked, describeReview, type Saved, saveFromStore } from "@turnkeep/archive";
import { oneLine, parseSaveWords, plural } from "@turnkeep/core/internal";
import type { Command } from "commander";
import { type FileFlags, targetOf, withFileOptions } from "../options.js";
import { readingFor } from "../stores.js";
import { notice, print, printJson, withProgress } from "../terminal.js";

export function reportSaved(saved: Saved, { json }: FileFlags): void {
  const { id, title, messages, masked, review } = saved;
  notice(`${review ? "Reviewed" : "Saved"} ${id}${title ? ` (${title})` : ""}: ${plural(messages, "message")}.`);
  if (masked && !review) notice(describeMasked(masked, saved.imagesLeftOut));
  for (const warning of saved.warnings) notice(warning);
  if (json) printJson(saved);
  else if (review) print(describeReview(review));
  else if (saved.file) print(oneLine(saved.file));
}

export function addSave(program: Command): void {
  const command = program
    .command("save")
    .summary("save a conversation as JSON, Markdown or HTML")
    .description("Save a conversation, with its archived turns and without its undone ones, and print the file's path.")
    .usage("<json|md|html> [FILE] [redact] [options]")
    .argument(
      "[words...]",
      "the format, then a file, a folder or - for stdout (default: the profile's sessions/saved/, or from the history this folder)",
    )
    .option("-s, --session <id>", "an id, a unique prefix or a title (default: the latest typed on this machine)");
  withFileOptions(command)
    .addHelpText(
      "after",
      '\nExamples:\n  turnkeep save md\n  turnkeep save html chat.html --session "Fix the build"\n  turnkeep save json - | jq .title',
    )
    .action(async (words: string[], flags: FileFlags & { session?: string }) => {
      const { format, file, redact } = parseSaveWords(words);
      const request = { ...flags, format, redact: redact || flags.redact, target: targetOf(file, flags) };
      const { store, profile, ...chosen } = await readingFor(command, flags.session);
      const saved = await withProgress("Saving", (onProgress) =>
        saveFromStore(store, { ...request, ...chosen, onProgress }, profile),
      );
      reportSaved(saved, flags);
    });
}
