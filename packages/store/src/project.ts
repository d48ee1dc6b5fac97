/** Which project a folder belongs to. */
import { existsSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isBelow } from "@turnkeep/core/internal";

/** A folder may have been deleted since, so links are followed in as much of its path as still exists. */
export function realFolder(path: string): string {
  let existing = resolve(path);
  while (!existsSync(existing) && existing !== dirname(existing)) existing = dirname(existing);
  return join(realpathSync.native(existing), resolve(path).slice(existing.length));
}

/**
 * The nearest folder that has `.git`, or else the folder itself. So a worktree, a submodule and a nested repository
 * are projects of their own. A repository of dotfiles in the home folder does not make one project of all that is in it.
 * `home` is that folder's real path.
 */
export function projectOf(path: string, home: string): string {
  const folder = realFolder(path);
  for (let above = folder; above !== dirname(above) && !isBelow(home, above); above = dirname(above))
    if (existsSync(join(above, ".git"))) return above;
  return folder;
}
