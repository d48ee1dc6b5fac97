import { makeDemo } from "@turnkeep/archive";
import { oneLine, plural, shellWord } from "@turnkeep/core/internal";
import type { Command } from "commander";
import { print, printJson, printTable } from "../terminal.js";

export function addDemo(program: Command): void {
  program
    .command("demo")
    .description("make a sample home and save it in each format")
    .argument("[dir]", "a new folder (default: ./turnkeep-demo)")
    .option("--json", "report as JSON")
    .action(async (dir: string | undefined, { json }: { json?: boolean }) => {
      const { home, saves } = await makeDemo(dir);
      const counts = saves[0]?.counts;
      if (json || !counts) return printJson({ home, saves });
      print(`Made a sample home in ${oneLine(home)}\n`);
      print(`Its conversation had ${plural(counts.compactions, "compaction")} and one undone turn:`);
      printTable(
        [
          ["", String(counts.live), "live rows", "still in the model's context: kept"],
          ["", String(counts.archived), "archived rows", "compacted away: kept"],
          ["", String(counts.undone), "undone rows", "taken back: in no file"],
          ["", String(counts.messages), "messages", "what the user saw, each once in the transcripts"],
        ],
        [1],
      );
      print("\nSaved as:");
      printTable(saves.map(({ format, file }) => ["", format, file ?? ""]));
      print(`\nNext: turnkeep --home ${oneLine(shellWord(home))} sessions list`);
      print("With your own Hermes home: turnkeep save html");
    });
}
