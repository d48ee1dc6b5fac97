import {
  FileError,
  formatCount,
  isObject,
  isShallow,
  type JsonObject,
  MAX_NESTING,
  MAX_RECORD_SIZE,
  OVERLONG,
  parseJson,
  splitLines,
} from "@turnkeep/core/internal";
import type { Input } from "../input.js";
import { recordsOnDamagedLine } from "./damaged-lines.js";
import { listed, Omissions } from "./omissions.js";

export interface LogRecord {
  /** Its place in the file. No two records have the same: those that share a line count as a line each. */
  line: number;
  record: JsonObject;
}

/** Most logs have fewer characters than this, and their records are kept for the second pass. */
const KEPT_LOG = 2 * 1024 * 1024;

/** A later line can change an earlier row's state, so a log is read twice. The agent may be writing it meanwhile. */
export class LogFile extends Omissions {
  /** The place of the first pass's last record, where later passes stop. */
  #end = Number.POSITIVE_INFINITY;
  #kept: LogRecord[] | undefined;
  #isTorn = false;
  #endsInGarbage = false;
  readonly #skippedLines: number[] = [];
  readonly #damagedLines: number[] = [];

  constructor(readonly input: Input) {
    super();
  }

  async *records(): AsyncGenerator<LogRecord> {
    if (this.#kept) return yield* this.#kept;
    const isFirstPass = this.#end === Number.POSITIVE_INFINITY;
    let [line, sharing, last, size] = [0, 0, 0, 0];
    let kept: LogRecord[] | undefined = [];
    // A write in progress may end in half a character.
    for await (const text of splitLines(this.input.text("lenient"), MAX_RECORD_SIZE)) {
      if (++line + sharing > this.#end) return;
      if (text === OVERLONG)
        throw this.#refusal(line, `is larger than the limit of ${formatCount(MAX_RECORD_SIZE)} characters`);
      size += text.length;
      if (size > KEPT_LOG) kept = undefined;
      const parsed = parseJson(text);
      const records = isObject(parsed) ? [parsed] : recordsOnDamagedLine(text);
      if (isFirstPass && (records.length > 0 || text.trim() !== "")) {
        this.#isTorn = records.length === 0;
        this.#endsInGarbage = this.#isTorn && !text.trimStart().startsWith("{");
        if (!isObject(parsed)) (this.#isTorn ? this.#skippedLines : this.#damagedLines).push(line);
      }
      for (const [at, record] of records.entries()) {
        if (at > 0) sharing++;
        last = line + sharing;
        if (last > this.#end) return;
        if (isFirstPass && !isShallow(record, MAX_NESTING))
          throw this.#refusal(line, `nests deeper than the limit of ${MAX_NESTING}`);
        kept?.push({ line: last, record });
        yield { line: last, record };
      }
    }
    if (isFirstPass) [this.#end, this.#kept] = [last, kept];
  }

  #refusal(line: number, problem: string): FileError {
    return new FileError(
      `${this.input.name}, line ${formatCount(line)}: the record ${problem}. Remove it from a copy of the log.`,
    );
  }

  /** Whether lines were lost, other than to a write in progress. */
  get isDamaged(): boolean {
    return this.#endsInGarbage || this.#skippedLines.length > Number(this.#isTorn);
  }

  get damage(): FileError {
    return new FileError(
      `${this.input.name} is damaged, and no conversation can be read from it. Restore it from a backup.`,
    );
  }

  override get warnings(): string[] {
    const skipped = (this.#isTorn ? this.#skippedLines.slice(0, -1) : this.#skippedLines).map(String);
    const damaged = this.#damagedLines.map(String);
    return [
      this.#isTorn && "the last line is incomplete, and was skipped. The agent may still be writing it.",
      skipped.length > 0 && `skipped lines that are not JSON: ${listed(skipped)}.`,
      damaged.length > 0 && `kept the whole records on damaged lines: ${listed(damaged)}.`,
      ...super.warnings,
    ].filter((warning) => typeof warning === "string");
  }
}
