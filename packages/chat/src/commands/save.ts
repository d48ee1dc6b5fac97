import { describeMasked } from "@turnkeep/archive";
import { parseSaveWords, plural } from "@turnkeep/core";
import type { SlashCommand } from "./types.js";

const FLAGS = ["--force", "--no-tools", "--no-reasoning"];

/** Quotes keep a name with spaces together. A backslash is just a character, as in a Windows path. */
function wordsOf(argument: string): string[] {
  const words = Array.from(argument.matchAll(/"([^"]*)"|'([^']*)'|“([^”]*)”|(\S+)/g), (match) =>
    match.slice(1).join(""),
  );
  // Phones turn two hyphens into a dash.
  return words.map((word) => word.replace(/^[—–](?=\w)/, "--"));
}

export const save: SlashCommand = {
  name: "save",
  usage: "<json|md|html> [FILE] [redact]",
  description: "Save this conversation as json, md or html",
  async run(session, argument, surface) {
    const words = wordsOf(argument);
    const { format, file, redact } = parseSaveWords(words.filter((word) => !FLAGS.includes(word)));
    const [force, noTools, noReasoning] = FLAGS.map((flag) => words.includes(flag));
    const request = { format, redact, tools: !noTools, reasoning: !noReasoning };
    const saved = await session.save({ ...request, force, target: surface.saveTarget(file) });
    const lines = [
      `Saved ${plural(saved.messages, "message")}.`,
      ...(saved.masked ? [describeMasked(saved.masked)] : []),
      ...saved.warnings,
    ];
    return { type: "saved", text: lines.join(" "), saved, request };
  },
};
