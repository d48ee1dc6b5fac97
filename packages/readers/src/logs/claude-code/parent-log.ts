/** A subagent's own file does not say that it was rewound. Only its parent's log does. */
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileInput } from "../../input.js";
import type { ReadCache } from "../../read-cache.js";
import { LogFile } from "../log-file.js";
import { Delegations, type IsTakenBack } from "./delegations.js";
import { isLinked, Tree } from "./tree.js";

async function survey(path: string): Promise<IsTakenBack> {
  const [tree, delegations] = [new Tree(), new Delegations()];
  for await (const entry of new LogFile(fileInput(path)).records()) {
    const { line, record } = entry;
    if (isLinked(record) && !record.isSidechain && tree.add(line, record)) delegations.add(entry);
  }
  return delegations.judge(tree.states());
}

/** Undefined if the parent's log is not where Claude Code puts it: above `<id>/subagents/`, or in the same folder. */
export async function askParentLog(
  path: string,
  sessionId: string,
  cache: ReadCache,
): Promise<IsTakenBack | undefined> {
  const folder = dirname(resolve(path));
  const parent =
    basename(folder) === "subagents" ? `${dirname(folder)}.jsonl` : join(folder, `${basename(sessionId)}.jsonl`);
  return cache.once(`verdicts of ${parent}`, () => (existsSync(parent) ? survey(parent) : undefined));
}
