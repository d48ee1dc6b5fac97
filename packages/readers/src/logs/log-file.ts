import {
  asText,
  FileError,
  formatCount,
  isObject,
  isShallow,
  type Json,
  type JsonObject,
  OVERLONG,
  parseJson,
  splitLines,
} from "@turnkeep/core";
import type { Input } from "../input.js";
import { MAX_NESTING, MAX_RECORD_SIZE } from "../limits.js";

export interface LogRecord {
  line: number;
  record: JsonObject;
}

const NAMED = 10;
const listed = (items: string[]): string =>
  items.slice(0, NAMED).join(", ") + (items.length > NAMED ? " and more" : "");

/** A later line can change an earlier row's state, so a log is read twice. The agent may be writing it meanwhile. */
export class LogFile {
  /** The last line of the first pass, where the second stops. */
  #end = Number.POSITIVE_INFINITY;
  readonly #badLines: number[] = [];
  readonly #unknown = new Map<string, number>();

  constructor(readonly input: Input) {}

  async *records(): AsyncGenerator<LogRecord> {
    const isFirstPass = this.#end === Number.POSITIVE_INFINITY;
    let [line, lastGood] = [0, 0];
    // A write in progress may end in half a character.
    for await (const text of splitLines(this.input.text("lenient"), MAX_RECORD_SIZE)) {
      if (++line > this.#end) return;
      if (text === OVERLONG)
        throw this.#refusal(line, `is larger than the limit of ${formatCount(MAX_RECORD_SIZE)} characters`);
      const record = parseJson(text);
      if (!isObject(record)) {
        if (isFirstPass && text.trim() !== "") this.#badLines.push(line);
        continue;
      }
      if (isFirstPass && !isShallow(record, MAX_NESTING))
        throw this.#refusal(line, `nests deeper than the limit of ${MAX_NESTING}`);
      lastGood = line;
      yield { line, record };
    }
    if (isFirstPass) this.#end = lastGood;
  }

  #refusal(line: number, problem: string): FileError {
    return new FileError(
      `${this.input.name}, line ${formatCount(line)}: the record ${problem}. Remove it from a copy of the log.`,
    );
  }

  noteUnknown(type: Json | undefined): void {
    const name = asText(type) ?? "(no type)";
    this.#unknown.set(name, (this.#unknown.get(name) ?? 0) + 1);
  }

  get warnings(): string[] {
    const isTorn = (this.#badLines.at(-1) ?? 0) > this.#end;
    const bad = (isTorn ? this.#badLines.slice(0, -1) : this.#badLines).map(String);
    const unknown = [...this.#unknown].map(([type, count]) => `${type} (${formatCount(count)})`);
    return [
      isTorn && "the last line is incomplete, and was skipped. The agent may still be writing it.",
      bad.length > 0 && `skipped lines that are not JSON: ${listed(bad)}.`,
      unknown.length > 0 && `skipped records of unknown type: ${listed(unknown)}.`,
    ].filter((warning) => typeof warning === "string");
  }
}
