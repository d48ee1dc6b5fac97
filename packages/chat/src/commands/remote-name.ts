import { UsageError } from "@turnkeep/core";

/** A remote user may name a file, but never a place on the server. */
export function checkRemoteName(file: string): string {
  if (/^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_ .()+-]{0,59}$/u.test(file)) return file;
  throw new UsageError(
    "From here a file can have only a plain name, such as notes.md, and no folder. Or leave the name out.",
  );
}
