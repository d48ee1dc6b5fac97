import { randomBytes } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { type FileHandle, link, open, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Chunk, codeOf } from "@turnkeep/core";

export type Chunks = AsyncIterable<Chunk> | Iterable<Chunk>;

/** `Buffer.from` would go through the text twice: once only to measure it. */
function encode(text: string): Uint8Array {
  const bytes = Buffer.allocUnsafe(text.length * 3);
  return bytes.subarray(0, bytes.write(text));
}

const unfinished = new Set<string>();

function removeUnfinished(): void {
  for (const path of unfinished) rmSync(path, { force: true });
}

/** Makes a new name in the folder last through a power cut. Windows and some network disks cannot, and need not. */
async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder, "r").catch(() => undefined);
  await handle?.sync().catch(() => {});
  await handle?.close();
}

/** A file that only its owner can read, and that nobody sees under its real name until it is whole. */
export class Draft {
  private constructor(
    readonly path: string,
    private readonly handle: FileHandle,
  ) {}

  static async create(folder: string, prefix = ".turnkeep-"): Promise<Draft> {
    const path = join(folder, `${prefix}${randomBytes(6).toString("hex")}.tmp`);
    if (!process.listeners("exit").includes(removeUnfinished)) process.on("exit", removeUnfinished);
    const handle = await open(path, "wx", 0o600);
    unfinished.add(path);
    return new Draft(path, handle);
  }

  /** Appends. The next chunk is made while the last one is being written. */
  async write(chunks: Chunks): Promise<void> {
    let pending = Promise.resolve();
    for await (const chunk of chunks) {
      const bytes = typeof chunk === "string" ? encode(chunk) : chunk;
      await pending;
      pending = this.handle.appendFile(bytes);
      // A failure is met at the next `await`, and must not count as unhandled until then.
      pending.catch(() => {});
    }
    await pending;
  }

  async replace(target: string): Promise<void> {
    await this.handle.sync();
    await rename(this.path, target);
    await syncFolder(dirname(target));
  }

  /** Gives the draft a name, unless that is taken. */
  async claim(target: string): Promise<boolean> {
    await this.handle.sync();
    try {
      // Unlike a rename, a link fails on an existing name, so two saves at once cannot overwrite each other.
      await link(this.path, target);
    } catch (error) {
      if (codeOf(error) === "EEXIST" || existsSync(target)) return false;
      // FAT and some shared folders have no links.
      await rename(this.path, target);
    }
    await syncFolder(dirname(target));
    return true;
  }

  /** Call it in any case. A name that the draft was given stays. */
  async discard(): Promise<void> {
    await this.handle.close();
    await rm(this.path, { force: true });
    unfinished.delete(this.path);
  }
}
