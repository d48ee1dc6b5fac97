/** The subagents that a log's agent keeps in files of their own. */
import { existsSync } from "node:fs";
import { FileError, type StoreReader } from "@turnkeep/core";
import { ForeignFileError, type ReadCache, subagentLogsNear } from "@turnkeep/readers";
import type { Staging } from "@turnkeep/store";
import { type FileOptions, needsSubagents } from "./formats.js";
import { companionsOf, type Staged, stageFile } from "./import/stage.js";

/** Stages them, if the file needs them. One that cannot be read is a warning. */
export async function stageSubagents(
  staging: Staging,
  log: Staged,
  options: FileOptions,
  cache: ReadCache,
): Promise<{ readers: StoreReader[]; warnings: string[] }> {
  const [readers, warnings]: [StoreReader[], string[]] = [[], []];
  const [main] = log.conversations;
  if (!main || !log.owns || !needsSubagents(options) || !existsSync(log.name)) return { readers, warnings };
  const paths = new Set([...companionsOf(log), ...(await subagentLogsNear(log.name, main.tip))]);
  for (const path of paths) {
    try {
      const staged = await stageFile(staging, path, undefined, cache);
      readers.push(staged.reader);
      warnings.push(...staged.warnings);
      for (const inner of companionsOf(staged)) paths.add(inner);
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      const isLog = !(error instanceof ForeignFileError) && /\.jsonl(\.gz|\.zst)?$/i.test(path);
      if (isLog) warnings.push(`A subagent is left out. ${error.message}`);
    }
  }
  return { readers, warnings };
}
