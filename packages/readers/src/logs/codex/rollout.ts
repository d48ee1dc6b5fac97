/** The records of one Codex thread, which may lie in several files. */
import { asNumber, asText, FileError, type JsonObject } from "@turnkeep/core";
import { fileInput } from "../../input.js";
import type { ReadCache } from "../../read-cache.js";
import { LogFile } from "../log-file.js";
import { objectOf, spelled, timeOf } from "../rows.js";
import { fileIdOf, filesOfThread } from "./files.js";

export interface Entry {
  /** Its place among all the thread's records. */
  at: number;
  type: string;
  payload: JsonObject;
  metadata: JsonObject;
  time: number | undefined;
  /** Codex's own number for it, in newer logs. A revert uses the numbers of what it takes back again. */
  ordinal: number | undefined;
  /** For the header of a file that a revert began: the first ordinal that was taken back. */
  revertsFrom: number | undefined;
}

export const isBareHeader = (record: JsonObject): boolean =>
  !("type" in record) && ["id", "timestamp", "instructions"].every((key) => key in record);

/** Early logs have no wrapper around their header and items. */
function unwrap(record: JsonObject): Pick<Entry, "type" | "payload"> {
  if ("payload" in record) return { type: spelled(record.type), payload: objectOf(record.payload) };
  return {
    type: isBareHeader(record) ? "session_meta" : (asText(record.record_type) ?? "response_item"),
    payload: record,
  };
}

export class Rollout {
  private constructor(
    private readonly given: LogFile,
    private readonly files: LogFile[],
  ) {}

  /** Any file of a thread means all of it. */
  static async of(log: LogFile, cache: ReadCache): Promise<Rollout> {
    const { path } = log.input;
    let canRevert = false;
    for await (const { record } of log.records()) {
      canRevert = unwrap(record).payload.history_mode === "paginated";
      break;
    }
    if (!path || !canRevert) return new Rollout(log, [log]);
    return new Rollout(
      log,
      filesOfThread(path, cache).map((file) => (file === path ? log : new LogFile(fileInput(file)))),
    );
  }

  /** With a file missing in between, kept turns would be lost and reverted ones would return. */
  #assertHasBase({ id, history_base }: JsonObject, file: LogFile): void {
    const base = asText(objectOf(history_base).thread_id) ?? "";
    // A base that is older than the thread is the one that it was forked from.
    if (base <= spelled(id) || this.files.some(({ input }) => fileIdOf(input.path ?? "") === base)) return;
    throw new FileError(
      `${file.input.name} goes on from the log with the id ${base}, which is missing. Put that beside it.`,
    );
  }

  async *entries(): AsyncGenerator<Entry> {
    let at = 0;
    for (const file of this.files) {
      const start = at;
      for await (const { record } of file.records()) {
        const { type, payload } = unwrap(record);
        const isRevert = start > 0 && at === start && type === "session_meta";
        if (isRevert) this.#assertHasBase(payload, file);
        yield {
          at: ++at,
          type,
          payload,
          metadata: objectOf(record.metadata),
          time: timeOf(record.timestamp),
          ordinal: asNumber(record.ordinal),
          revertsFrom: isRevert ? (asNumber(objectOf(payload.history_base).end_ordinal_exclusive) ?? 0) : undefined,
        };
      }
    }
  }

  /** Those of the files that nobody asked for by name. */
  get warnings(): string[] {
    const others = this.files.filter((file) => file !== this.given);
    return others.flatMap(({ input, warnings }) => warnings.map((text) => `in ${input.name}, ${text}`));
  }
}
