import { type ConversationSummary, formatCount, isoTime, listConversations, preview } from "@turnkeep/core";
import { openStore } from "@turnkeep/store";
import type { Command } from "commander";
import { type FilterFlags, profileOf, wholeNumber, withFilters } from "../options.js";
import { notice, printJson, printTable } from "../terminal.js";

/** `2026-07-05 14:30` in local time, which is how the filters read it. */
export function localTime(seconds: number): string {
  const offset = new Date(seconds * 1000).getTimezoneOffset() * 60;
  return (
    isoTime(seconds - offset)
      ?.slice(0, 16)
      .replace("T", " ") ?? ""
  );
}

function cellsOf(found: ConversationSummary): string[] {
  const counts = [found.live, found.archived, found.undone].map(formatCount);
  return [
    found.id,
    localTime(found.last_active),
    found.source ?? "",
    ...counts,
    preview(found.title ?? found.preview, 60),
  ];
}

export function addList(sessions: Command): void {
  const command = sessions
    .command("list")
    .description("list conversations, the most recently active first")
    .option("-n, --limit <n>", "show at most this many", wholeNumber, 20)
    .option("--json", "print an array of objects");
  withFilters(command).action(async (flags: FilterFlags & { limit: number; json?: boolean }) => {
    const found = await openStore(profileOf(command)).read((reader) => listConversations(reader, flags));
    if (flags.json) printJson(found);
    else if (found.length === 0) notice("No conversations found.");
    else
      printTable(
        [["ID", "LAST ACTIVE", "SOURCE", "LIVE", "ARCHIVED", "UNDONE", "TITLE"], ...found.map(cellsOf)],
        [3, 4, 5],
      );
  });
}
