import { statSync } from "node:fs";

/** A commit shows in the log's time as soon as it is written, and to a reader only once it is on the disk. */
const SETTLES_MS = 2000;

const statsOf = (path: string) => statSync(path, { bigint: true, throwIfNoEntry: false });

/** Whether a database may hold a commit that a reader cannot see yet. Its stamp would then hide that commit for good. */
export function isUnsettled(path: string): boolean {
  const log = statsOf(`${path}-wal`);
  return Boolean(log?.size) && Math.abs(Date.now() - Number(log?.mtimeMs)) < SETTLES_MS;
}

/** Every reader makes an empty log, so that counts as none. */
export function stampOfDatabase(path: string): string {
  const stamps = [path, `${path}-wal`].map(statsOf);
  return stamps.map((stats) => (stats?.size ? `${stats.size}:${stats.mtimeNs}:${stats.ino}` : "")).join(" ");
}
