/** The records of one Codex thread, which may lie in several files. */
import { asNumber, asText, type JsonObject } from "@turnkeep/core";
import { fileInput } from "../../input.js";
import { LogFile } from "../log-file.js";
import { objectOf, spelled, timeOf } from "../rows.js";
import { filesOfThread } from "./files.js";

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
  static async of(log: LogFile): Promise<Rollout> {
    const { path } = log.input;
    let canRevert = false;
    for await (const { record } of log.records()) {
      canRevert = unwrap(record).payload.history_mode === "paginated";
      break;
    }
    if (!path || !canRevert) return new Rollout(log, [log]);
    return new Rollout(
      log,
      filesOfThread(path).map((file) => (file === path ? log : new LogFile(fileInput(file)))),
    );
  }

  async *entries(): AsyncGenerator<Entry> {
    let at = 0;
    for (const file of this.files) {
      const start = at;
      for await (const { record } of file.records()) {
        const { type, payload } = unwrap(record);
        const isRevert = start > 0 && at === start && type === "session_meta";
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
