/** One conversation of a Claude Code log: the main one, or a subagent's. It is shown each record twice. */
import { asText, type JsonObject, type Row, type RowState } from "@turnkeep/core";
import type { ReadEvent } from "../../input.js";
import type { LogRecord } from "../log-file.js";
import { Answer, blocksOf, objectOf, SessionOut, spelled, textPart, timeOf, toolCall } from "../rows.js";
import { Delegations, type IsTakenBack } from "./delegations.js";
import { Tree } from "./tree.js";
import { partOf, sideRows, userRows } from "./user-text.js";

interface Waiting {
  row: Row | Answer;
  state: RowState;
  time: number | undefined;
  /** The line of its last piece. */
  until: number;
}

/** How far back a repeat is looked for. Without a bound, an answer of many pieces would take quadratic time. */
const RECENT_PIECES = 100;

/** A piece may repeat or extend the one before it. */
function extend(texts: string[], piece: string): void {
  const last = texts.at(-1);
  if (last !== undefined && piece.startsWith(last)) texts[texts.length - 1] = piece;
  else if (!texts.slice(-RECENT_PIECES).some((text) => text.startsWith(piece))) texts.push(piece);
}

function addPiece(answer: Answer, message: JsonObject): void {
  for (const block of blocksOf(message.content)) {
    if (block.type === "thinking") extend(answer.thoughts, asText(block.thinking) ?? "");
    else if (block.type === "tool_use") {
      if (!answer.hasCall(block.id)) answer.addCall(toolCall(block.id, block.name, block.input));
    } else if (typeof block.text === "string") {
      const texts = answer.parts.at(-1)?.type === "text" ? [spelled(answer.parts.pop()?.text)] : [];
      extend(texts, block.text);
      answer.parts.push(...texts.filter(Boolean).map(textPart));
    } else if (block.type !== "redacted_thinking") answer.parts.push(partOf(block));
  }
  answer.finishReason = asText(message.stop_reason) ?? answer.finishReason;
}

export class Thread {
  readonly tree = new Tree();
  readonly #delegations = new Delegations();
  readonly out: SessionOut;
  /** One answer spans several records, sometimes with results between them. Line of a piece → that answer's lines. */
  readonly #pieces = new Map<number, { last: number; answer?: Answer }>();
  readonly #openAnswers = new Map<string, { last: number }>();
  readonly #waiting: Waiting[] = [];
  #states: Map<number, RowState> | undefined;
  /** In a subagent: whether the task at hand was taken back. Undefined before the first. */
  #isTaskUndone: boolean | undefined;

  constructor(key: number) {
    this.out = new SessionOut(key);
  }

  /** Whether the record is in this conversation, and was not rewound. Ask after reading. */
  isKept(uuid: string): boolean {
    return (this.#states?.get(this.tree.lineOf(uuid) ?? -1) ?? "undone") !== "undone";
  }

  /** The verdict on this conversation's subagents. Ask after the survey. */
  judgeSubagents(): IsTakenBack {
    this.#states ??= this.tree.states();
    return this.#delegations.judge(this.#states);
  }

  survey({ line, record }: LogRecord): void {
    if (!this.tree.add(line, record)) return;
    if (!record.isSidechain) this.#delegations.add({ line, record });
    const { id, content } = objectOf(record.message);
    if (record.type === "user" && !record.isMeta && !blocksOf(content).some(({ type }) => type === "tool_result"))
      this.#openAnswers.clear();
    if (record.type !== "assistant") return;
    const lines = Object.assign(this.#openAnswers.get(asText(id) ?? "") ?? {}, { last: line });
    if (asText(id)) this.#openAnswers.set(String(id), lines);
    this.#pieces.set(line, lines);
  }

  #takePiece({ line, record }: LogRecord, state: RowState): void {
    const message = objectOf(record.message);
    const lines = this.#pieces.get(line) ?? { last: line };
    if (!lines.answer) {
      lines.answer = new Answer();
      this.#waiting.push({ row: lines.answer, state, time: timeOf(record.timestamp), until: lines.last });
    }
    addPiece(lines.answer, message);
    if (line < lines.last) return;
    lines.answer = undefined;
    // Each piece repeats the usage, and the last has it all.
    const { input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens } = objectOf(
      message.usage,
    );
    this.out.add({
      input_tokens,
      output_tokens,
      cache_read_tokens: cache_read_input_tokens,
      cache_write_tokens: cache_creation_input_tokens,
      api_call_count: 1,
    });
    if (asText(message.model) && message.model !== "<synthetic>") this.out.fields.model = message.model;
  }

  *read(entry: LogRecord, isTakenBack: IsTakenBack): Generator<ReadEvent> {
    const { line, record } = entry;
    this.#states ??= this.tree.states();
    const ownState = this.#states.get(line);
    if (!ownState) return;
    const rows = record.type === "assistant" ? [] : record.type === "user" ? userRows(record) : sideRows(record);
    const isFirst = this.#isTaskUndone === undefined;
    if (record.isSidechain && (isFirst || rows[0]?.display_kind === "delegation"))
      this.#isTaskUndone = isTakenBack(record, isFirst);
    const state = this.#isTaskUndone ? "undone" : ownState;
    this.out.fields.cwd ??= asText(record.cwd);
    this.out.fields.git_branch ??= asText(record.gitBranch);
    if (record.type === "assistant") this.#takePiece(entry, state);
    for (const row of rows) this.#waiting.push({ row, state, time: timeOf(record.timestamp), until: line });
    const unfinished = this.#waiting.findIndex(({ until }) => until > line);
    for (const next of this.#waiting.splice(0, unfinished < 0 ? this.#waiting.length : unfinished)) {
      yield this.out.row(next.row instanceof Answer ? next.row.row : next.row, next.state, next.time);
    }
  }
}
