/**
 * The files that Claude Code keeps with a log. A log can name any path, and what is read here may be published. So
 * they are looked for only in the log's own folders, and no link is followed.
 */
import { closeSync, constants, fstatSync, lstatSync, openSync, readdirSync, readSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { codeOf, type JsonObject, MAX_RECORD_SIZE, parseJson } from "@turnkeep/core/internal";
import type { ReadCache } from "../../read-cache.js";
import { objectOf } from "../rows.js";

/** A log that Claude Code has moved out of the way of a new one: the session's id, and what it added to the name. */
export const SET_ASIDE = /^(.+?)\.(?:jsonl\.)?((?:orphaned|superseded)-[\w-]+)(?:\.jsonl)?$/;

const isName = (name: string): boolean => /^[^/\\\0]+$/.test(name) && !/^\.\.?$/.test(name);

/** Undefined if the system refuses, as it does for a file that is gone. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error)) return undefined;
    throw error;
  }
}

/** The folder of one project's logs. Files in it are given as the names that lead to them. */
export class ProjectFolder {
  constructor(
    readonly path: string,
    private readonly cache: ReadCache,
  ) {}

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

  /** What is known of the whole folder is worked out once for all its logs. */
  once<T>(topic: string, make: () => T): T {
    return this.cache.once(`${topic} in ${this.path}`, make);
  }

  get names(): string[] {
    return this.once("names", () => attempt(() => readdirSync(this.path).sort()) ?? []);
  }

  hasSetAside(session: string): boolean {
    return this.once("set aside", () => new Set(this.names.map((name) => SET_ASIDE.exec(name)?.[1]))).has(session);
  }

  /** The paths of the logs in a folder and below it. */
  logsUnder(names: string[]): string[] {
    const folder = this.pathOf(names, "isDirectory");
    const entries = (folder && attempt(() => readdirSync(folder, { withFileTypes: true }))) || [];
    return entries.flatMap((entry) => {
      if (entry.isDirectory()) return this.logsUnder([...names, entry.name]);
      return entry.isFile() && entry.name.endsWith(".jsonl") ? [join(this.path, ...names, entry.name)] : [];
    });
  }
}

export interface LogPlace {
  project: ProjectFolder;
  /** The name of the session's own folder, which is also that of its log. */
  session: string;
  /** For a log that was set aside: what was added to its name. */
  asideAs: string | undefined;
}

/** The session's id, going by the name of its log. */
export function sessionNameOf(path: string): string {
  return SET_ASIDE.exec(basename(path))?.[1] ?? basename(path).replace(/\.jsonl(?:\.gz|\.zst)?$/, "");
}

/** `parentId` is set for a subagent's log, which lies below `<session>/subagents/` or, in older versions, beside its parent's. */
export function placeOf(path: string, parentId: string | undefined, cache: ReadCache): LogPlace {
  const names = resolve(path).split(sep);
  const subagents = parentId === undefined ? -1 : names.lastIndexOf("subagents");
  const inside = names.splice(subagents > 1 ? subagents - 1 : -1);
  return {
    project: new ProjectFolder(names.join(sep) + sep, cache),
    session: (subagents > 1 ? inside[0] : parentId) ?? sessionNameOf(path),
    asideAs: SET_ASIDE.exec(basename(path))?.[2],
  };
}

/** What Claude Code has noted of a subagent beside its log. */
export const noteBeside = (log: string, { project }: LogPlace): JsonObject =>
  project.json(relative(project.path, log.replace(/\.jsonl(?:\.gz|\.zst)?$/, ".meta.json")).split(sep));

/** A tool's output can be anything, even a copy of another log. */
export const isOutputFile = (path: string): boolean => basename(dirname(path)) === "tool-results";
