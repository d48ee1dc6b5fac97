import { readFileSync } from "node:fs";
import { ConfigError, codeOf, messageOf } from "@turnkeep/core/internal";

/** A small settings file, or undefined if there is none. */
export function readTextFile(path: string): string | undefined {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
    // PowerShell appends in UTF-16, which passes for UTF-8 with NULs.
    if (text.includes("\0")) throw new TypeError("it has NUL characters");
    return text;
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    const advice = error instanceof TypeError ? "Save it as UTF-8." : "Check that it is a file that you may read.";
    throw new ConfigError(`Cannot read ${path}: ${messageOf(error)}. ${advice}`, { cause: error });
  }
}
