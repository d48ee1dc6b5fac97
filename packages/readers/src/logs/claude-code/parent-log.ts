/** A subagent's own file does not say that it was rewound. Only its parent's log does. */
import { statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileInput } from "../../input.js";
import { LogFile } from "../log-file.js";
import { Delegations, type IsTakenBack } from "./delegations.js";
import { isLinked, Tree } from "./tree.js";

/** Subagents come one after another, and each would read the same parent again. */
let latest: { version: string; isTakenBack: IsTakenBack } | undefined;

function versionOf(path: string): string | undefined {
  try {
    const stat = statSync(path);
    return stat.isFile() ? `${stat.size} ${stat.mtimeMs} ${path}` : undefined;
  } catch {
    // A subagent's log can be read alone.
    return undefined;
  }
}

async function survey(path: string): Promise<IsTakenBack> {
  const [tree, delegations] = [new Tree(), new Delegations()];
  for await (const entry of new LogFile(fileInput(path)).records()) {
    const { line, record } = entry;
    if (isLinked(record) && !record.isSidechain && tree.add(line, record)) delegations.add(entry);
  }
  return delegations.judge(tree.states());
}

/** Undefined if the parent's log is not where Claude Code puts it: above `<id>/subagents/`, or in the same folder. */
export async function askParentLog(path: string, sessionId: string): Promise<IsTakenBack | undefined> {
  const folder = dirname(resolve(path));
  const parent =
    basename(folder) === "subagents" ? `${dirname(folder)}.jsonl` : join(folder, `${basename(sessionId)}.jsonl`);
  const version = versionOf(parent);
  if (!version) return undefined;
  if (latest?.version === version) return latest.isTakenBack;
  const isTakenBack = await survey(parent);
  latest = { version, isTakenBack };
  return isTakenBack;
}
