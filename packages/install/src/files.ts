import { existsSync, lstatSync, readdirSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { readTextFile } from "@turnkeep/store";

/** `readTextFile` drops a byte order mark, which a settings file has to keep. */
export const settingsText = (file: string): string =>
  readTextFile(file) === undefined ? "" : readFileSync(file, "utf8");

/** The path and the folders above it, as far as they are missing. */
export const missing = (path: string): string[] => (existsSync(path) ? [] : [path, ...missing(dirname(path))]);

export function removeIfEmpty(path: string): void {
  const stats = existsSync(path) ? lstatSync(path) : undefined;
  if (stats?.isFile() && stats.size === 0) rmSync(path);
  else if (stats?.isDirectory() && readdirSync(path).length === 0) rmdirSync(path);
}
