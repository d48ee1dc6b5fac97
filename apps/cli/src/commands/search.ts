import { formatCount, oneLine, plural, type SearchHit, searchMessages } from "@turnkeep/core/internal";
import type { Command } from "commander";
import { type FilterFlags, limitNumber, withFilters } from "../options.js";
import { storeOf } from "../stores.js";
import { localTime, notice, onUnreadable, print, printJson } from "../terminal.js";

function linesOf(hit: SearchHit, previous: SearchHit | undefined): string {
  const [open, close] = process.stdout.isTTY && !process.env.NO_COLOR ? ["\x1b[1;33m", "\x1b[0m"] : ["«", "»"];
  const { excerpt, match } = hit;
  const marked = excerpt.slice(0, match[0]) + open + excerpt.slice(...match) + close + excerpt.slice(match[1]);
  const heading =
    hit.session_id === previous?.session_id
      ? ""
      : `${previous ? "\n" : ""}${oneLine(`${hit.session_id}  ${hit.title ?? ""}`)}\n`;
  return `${heading}  ${hit.timestamp === null ? "" : localTime(hit.timestamp)}  ${hit.role.padEnd(9)}  ${marked}`;
}

export function addSearch(sessions: Command): void {
  const command = sessions
    .command("search")
    .description("find a phrase in live and archived messages, in any letter case")
    .argument("<text...>", "the phrase, taken literally; put -- before one that starts with a hyphen")
    .option("-n, --limit <n>", "stop after this many messages; 0 for all", limitNumber, 1000)
    .option("--json", "print an array of hits");
  withFilters(command).action(async (words: string[], flags: FilterFlags & { limit: number; json?: boolean }) => {
    const { limit } = flags;
    const found = await searchMessages(storeOf(command), words.join(" "), { ...flags, limit: limit + 1, onUnreadable });
    const hits = found.slice(0, limit);
    if (flags.json) printJson(hits);
    else if (hits.length > 0) print(hits.map((hit, at) => linesOf(hit, hits[at - 1])).join("\n"));
    if (found.length > limit) notice(`These are the first ${formatCount(limit)} messages. --limit 0 shows all.`);
    else if (!flags.json) notice(`Found in ${plural(hits.length, "message")}.`);
  });
}
