import { readFileSync } from "node:fs";
import { ConfigError, codeOf, messageOf } from "@turnkeep/core";

/** A small settings file, or undefined if there is none. */
export function readTextFile(path: string): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    const advice = error instanceof TypeError ? "Save it as UTF-8." : "Check that it is a file that you may read.";
    throw new ConfigError(`Cannot read ${path}: ${messageOf(error)}. ${advice}`, { cause: error });
  }
}
