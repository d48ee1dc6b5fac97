/** A revert leaves a thread's log as it is, and goes on in `rollout-<time>-<thread id>_<file id>.jsonl`. */
import { readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { ReadCache } from "../../read-cache.js";

export const FOLDERS = ["sessions", "archived_sessions"];
const NAME = /^rollout-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-([^_]+)(?:_([^_]+))?\.jsonl(?:\.zst)?$/;
const DATE_PART = /^\d{2,4}$/;

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    // Codex makes its folders only when it needs them.
    return [];
  }
}

/** Thread → its files in a folder, and in those for years, months and days below it. */
function index(folder: string, depth: number, threads = new Map<string, string[]>()): Map<string, string[]> {
  for (const name of namesIn(folder)) {
    const thread = NAME.exec(name)?.[1];
    if (thread) threads.set(thread, [...(threads.get(thread) ?? []), join(folder, name)]);
    else if (depth > 0 && DATE_PART.test(name)) index(join(folder, name), depth - 1, threads);
  }
  return threads;
}

/** The id by which a later file names this one. */
export function fileIdOf(path: string): string {
  const [, thread = "", own] = NAME.exec(basename(path)) ?? [];
  return own ?? thread;
}

/** All the files of the thread that `path` belongs to, oldest first, with `path` itself as it was given. */
export function filesOfThread(path: string, cache: ReadCache): string[] {
  const thread = NAME.exec(basename(path))?.[1];
  if (!thread) return [path];
  const filesIn = (folder: string, depth: number): string[] =>
    cache.once(`threads ${depth} deep in ${folder}`, () => index(folder, depth)).get(thread) ?? [];
  const folder = dirname(resolve(path));
  const top = folder.replace(/[\\/]\d{4}[\\/]\d\d[\\/]\d\d$/, "");
  const found = FOLDERS.includes(basename(top))
    ? FOLDERS.flatMap((name) => filesIn(join(dirname(top), name), 3))
    : filesIn(folder, 0);
  // An unpacked file stands in for its compressed one.
  const plainLast = [...found].sort((a, b) => Number(b.endsWith(".zst")) - Number(a.endsWith(".zst")));
  // The time in a name is local and can step back. The ids grow with time.
  const byId = new Map([...plainLast, path].map((file) => [fileIdOf(file), file]));
  return [...byId].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, file]) => file);
}
