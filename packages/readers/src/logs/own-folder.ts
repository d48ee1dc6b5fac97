/**
 * The files that an agent keeps with a conversation. A log can name any path, and what is read here may be published.
 * So they are looked for only in the agent's own folders, and no link is followed.
 */
import { closeSync, constants, fstatSync, lstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { codeOf, type JsonObject, MAX_RECORD_SIZE, parseJson } from "@turnkeep/core/internal";
import { objectOf } from "./rows.js";

const isName = (name: string): boolean => /^[^/\\\0]+$/.test(name) && !/^\.\.?$/.test(name);

/** Undefined if the system refuses, as it does for a file that is gone. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error)) return undefined;
    throw error;
  }
}

/** Files in it are given as the names that lead to them. */
export class OwnFolder {
  constructor(readonly path: string) {}

  /** Undefined unless the names lead through real folders to a real file, or folder. */
  pathOf(names: string[], kind: "isFile" | "isDirectory" = "isFile"): string | undefined {
    let path = this.path;
    for (const [at, name] of names.entries()) {
      path = join(path, name);
      const stats = isName(name) ? attempt(() => lstatSync(path)) : undefined;
      if (!stats?.[at === names.length - 1 ? kind : "isDirectory"]()) return undefined;
    }
    return path;
  }

  /** A file's text, or its first `bytes`. Undefined if it cannot be read, or is larger than a record may be. */
  text(names: string[], bytes?: number): string | undefined {
    const path = this.pathOf(names);
    const file = path && attempt(() => openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW));
    if (typeof file !== "number") return undefined;
    try {
      const size = Math.min(fstatSync(file).size, bytes ?? Number.POSITIVE_INFINITY);
      if (size > MAX_RECORD_SIZE) return undefined;
      const buffer = Buffer.allocUnsafe(size);
      return attempt(() => buffer.toString("utf8", 0, readSync(file, buffer)));
    } finally {
      closeSync(file);
    }
  }

  json(names: string[]): JsonObject {
    return objectOf(parseJson(this.text(names) ?? ""));
  }
}
