/** A backup folder while one run holds it. At every moment, the manifest on disk names only whole, proven files. */
import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { FileError, UsageError } from "@turnkeep/core";
import { tryLock } from "@turnkeep/store";
import { isDraftName } from "../files/draft.js";
import { writing } from "../files/failures.js";
import { fileSafeId } from "../files/names.js";
import { type BackupFile, type Entry, FILES, hasManifest, LOCK, readManifest, writeManifest } from "./manifest.js";

/** How much of a long run a kill can cost. */
const CHECKPOINT_MS = 30_000;

const keyOf = (profile: string, id: string): string => `${profile}/${fileSafeId(id)}`;

export class BackupFolder {
  readonly #entries: Set<Entry>;
  readonly #bySession = new Map<string, Entry>();
  /** The sessions that this run has found or made current. */
  readonly #confirmed = new Set<string>();
  #savedAt = performance.now();
  #isDirty = false;

  private constructor(
    readonly path: string,
    private readonly encrypted: boolean,
    entries: Entry[],
  ) {
    this.#entries = new Set(entries);
    for (const entry of entries) this.#index(entry);
  }

  static async use<T>(path: string, encrypted: boolean, use: (folder: BackupFolder) => Promise<T>): Promise<T> {
    await writing(path, async () => {
      if (statSync(path, { throwIfNoEntry: false })?.isFile()) throw new FileError(`${path} is a file. Name a folder.`);
      mkdirSync(path, { recursive: true, mode: 0o700 });
    });
    // Without the manifest we cannot tell which files are someone's only copy.
    if (hasManifest(path) || existsSync(join(path, FILES))) readManifest(path);
    const release = tryLock(join(path, LOCK));
    if (!release) throw new FileError(`Another backup into ${path} is running. Wait for it to finish.`);
    try {
      if (!hasManifest(path)) await writeManifest(path, { encrypted, conversations: [] });
      const manifest = readManifest(path);
      if (manifest.encrypted !== encrypted && manifest.conversations.length > 0) {
        const wayOut = encrypted
          ? "is not encrypted, and its files would stay readable. Use a new folder"
          : "is encrypted. Pass --encrypt-to, or use another folder";
        throw new UsageError(`The backup in ${path} ${wayOut}.`);
      }
      return await use(new BackupFolder(path, encrypted, manifest.conversations));
    } finally {
      release();
    }
  }

  #index(entry: Entry): void {
    for (const { id } of entry.sessions) this.#bySession.set(keyOf(entry.profile, id), entry);
  }

  get entries(): Entry[] {
    return [...this.#entries];
  }

  /** The entries that hold any of these sessions. A rotation changes a conversation's id, but not its first session. */
  holding(profile: string, ids: string[]): Entry[] {
    const found = ids.flatMap((id) => this.#bySession.get(keyOf(profile, id)) ?? []);
    return [...new Set(found)].filter((entry) => this.#entries.has(entry));
  }

  confirm({ profile, sessions }: Entry): void {
    for (const { id } of sessions) this.#confirmed.add(keyOf(profile, id));
  }

  async replace(old: Entry[], entry: Entry): Promise<void> {
    for (const replaced of old) this.#entries.delete(replaced);
    this.#entries.add(entry);
    this.#index(entry);
    this.confirm(entry);
    this.#isDirty = true;
    if (performance.now() - this.#savedAt > CHECKPOINT_MS) await this.commit();
  }

  async commit(): Promise<void> {
    if (this.#isDirty) await writeManifest(this.path, { encrypted: this.encrypted, conversations: this.entries });
    [this.#isDirty, this.#savedAt] = [false, performance.now()];
    await writing(this.path, async () => this.#sweep());
  }

  /** Removes replaced files and what a killed run left. A stray file of any other conversation stays. */
  #sweep(): void {
    const named = new Set(
      this.entries.flatMap((entry): BackupFile[] => [entry, ...entry.earlier]).map(({ file }) => file),
    );
    const inside = existsSync(join(this.path, FILES))
      ? readdirSync(join(this.path, FILES), { recursive: true, encoding: "utf8" })
      : [];
    for (const file of [...readdirSync(this.path), ...inside.map((name) => `${FILES}/${name.replaceAll("\\", "/")}`)]) {
      const [, key = ""] = /^profiles\/([^/]+\/[^.]+)\.[0-9a-f]{16}\.json\.gz(?:\.age)?$/.exec(file) ?? [];
      if (isDraftName(basename(file)) || (this.#confirmed.has(key) && !named.has(file)))
        rmSync(join(this.path, file), { force: true });
    }
  }
}
