/** A revert leaves a thread's log as it is, and goes on in `rollout-<time>-<thread id>_<file id>.jsonl`. */
import { readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

export const FOLDERS = ["sessions", "archived_sessions"];
const NAME = /^rollout-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-([^_]+)(?:_([^_]+))?\.jsonl$/;
const DATE_PART = /^\d{2,4}$/;

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    // Codex makes its folders only when it needs them.
    return [];
  }
}

function logsIn(folder: string, thread: string, depth: number): string[] {
  return namesIn(folder).flatMap((name) => {
    if (depth > 0 && DATE_PART.test(name)) return logsIn(join(folder, name), thread, depth - 1);
    return name.includes(thread) && NAME.exec(name)?.[1] === thread ? [join(folder, name)] : [];
  });
}

/** All the files of the thread that `path` belongs to, oldest first, with `path` itself as it was given. */
export function filesOfThread(path: string): string[] {
  const thread = NAME.exec(basename(path))?.[1];
  if (!thread) return [path];
  const folder = dirname(resolve(path));
  const top = folder.replace(/[\\/]\d{4}[\\/]\d\d[\\/]\d\d$/, "");
  const found = FOLDERS.includes(basename(top))
    ? FOLDERS.flatMap((name) => logsIn(join(dirname(top), name), thread, 3))
    : logsIn(folder, thread, 0);
  // The time in a name is local and can step back. The ids grow with time.
  const byId = new Map([...found, path].map((file) => [NAME.exec(basename(file))?.[2] ?? "", file]));
  return [...byId].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, file]) => file);
}
