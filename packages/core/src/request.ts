/** What a save asks for, and the words that ask for it on every surface. */
import { UsageError } from "./errors.js";

export type SaveFormat = "json" | "md" | "html";

export interface SaveOptions {
  format: SaveFormat;
  redact?: boolean;
  /** `false` leaves tool calls and their results out of a transcript. */
  tools?: boolean;
  /** `false` leaves reasoning out of a transcript. */
  reasoning?: boolean;
  only?: "user-prompts";
}

const FORMATS = new Map<string, SaveFormat>([
  ["json", "json"],
  ["snapshot", "json"],
  ["md", "md"],
  ["markdown", "md"],
  ["html", "html"],
]);

export function parseFormat(word: string): SaveFormat {
  const format = FORMATS.get(word.toLowerCase());
  if (format) return format;
  throw new UsageError(`'${word}' is not a format. Use json, md or html.`);
}

/** As people type it: as a flag, in the usage line's brackets, or with the full stop that a phone adds. */
const REDACT = /^[-—–[(`]*redact(?:ed)?[\])`.,;!]*$/i;

/** Refuses a file name that may be a slip for `redact`, since the file would be in the clear. */
export function assertNotMeantAsRedact(file: string): void {
  const word = file.toLowerCase();
  const isSlip = /^r[a-z]{4,6}$/.test(word) && [..."redact"].filter((letter) => word.includes(letter)).length >= 5;
  if (!isSlip && !REDACT.test(word) && !/^redact[a-z]+$/.test(word)) return;
  throw new UsageError(
    `Did you mean --redact? If '${file}' is the name of the file, give it an extension or a folder.`,
  );
}

/** Reads `<format> [FILE]`, with `redact` anywhere: taking it for a file name would write secrets in the clear. */
export function parseSaveWords(words: string[]): { format: SaveFormat; file: string | undefined; redact: boolean } {
  const rest = words.filter((word) => !REDACT.test(word));
  const [format, file, extra] = rest;
  if (format === undefined) throw new UsageError("Name a format: save <json|md|html> [FILE] [redact].");
  const parsed = { format: parseFormat(format), file, redact: rest.length < words.length };
  if (extra !== undefined)
    throw new UsageError(`'${extra}' is one word too many: save <json|md|html> [FILE] [redact].`);
  if (file !== undefined && /^--?\w/.test(file)) throw new UsageError(`'${file}' is not an option of save.`);
  if (file !== undefined) assertNotMeantAsRedact(file);
  return parsed;
}
