import { join } from "node:path";
import { asNumber, asText, type Json, type JsonObject, type Row, type RowState } from "@turnkeep/core";
import type { ReadEvent } from "../../input.js";
import type { Agent } from "../agent.js";
import type { LogFile } from "../log-file.js";
import {
  Answer,
  blocksOf,
  contentOf,
  imagePart,
  noticeRow,
  objectOf,
  SessionOut,
  spelled,
  summaryRow,
  textPart,
  timeOf,
  toolCall,
} from "../rows.js";

const WITHOUT_ROWS = ["session", "session_info", "model_change", "thinking_level_change", "label", "custom"];

interface Entry {
  line: number;
  parent: Entry | undefined;
  /** For a compaction: the id of the first entry that it kept, or in version 1 its index. */
  firstKept?: Json;
}

/** The first pass: line → state. Version 1 is a list, and later ones are trees whose last entry is the leaf. */
async function surveyStates(log: LogFile): Promise<(line: number) => RowState> {
  const entries: Entry[] = [];
  const byId = new Map<Json | undefined, Entry>();
  for await (const { line, record } of log.records()) {
    // A parent that a bad line took with it must not cut off all that came before.
    const parent =
      record.parentId === null ? undefined : (record.parentId && byId.get(record.parentId)) || entries.at(-1);
    const firstKept =
      record.type === "compaction" ? (record.firstKeptEntryId ?? record.firstKeptEntryIndex ?? null) : undefined;
    const entry = { line, parent, firstKept };
    entries.push(entry);
    if (record.id) byId.set(record.id, entry);
  }
  const path: Entry[] = [];
  for (let entry = entries.at(-1); entry; entry = entry.parent) path.push(entry);
  const onPath = new Set(path.map(({ line }) => line));
  const compaction = path.find(({ firstKept }) => firstKept !== undefined);
  const target =
    typeof compaction?.firstKept === "number" ? entries[compaction.firstKept || -1] : byId.get(compaction?.firstKept);
  const firstLive = Math.min(
    compaction?.line ?? 0,
    target && onPath.has(target.line) ? target.line : Number.POSITIVE_INFINITY,
  );
  return (line) => (onPath.has(line) ? (line < firstLive ? "archived" : "live") : "undone");
}

function partOf(block: JsonObject): JsonObject {
  if (block.type === "image") return imagePart(`data:${spelled(block.mimeType)};base64,${spelled(block.data)}`);
  return typeof block.text === "string" ? textPart(block.text) : block;
}

const shown = (content: Json | undefined): Json => contentOf(blocksOf(content).map(partOf));

function answerRows(message: JsonObject): Row[] {
  const answer = new Answer();
  for (const block of blocksOf(message.content)) {
    if (block.type === "thinking") answer.thoughts.push(asText(block.thinking) ?? "");
    else if (block.type === "toolCall") answer.addCall(toolCall(block.id, block.name, block.arguments));
    else answer.parts.push(partOf(block));
  }
  answer.finishReason = asText(message.stopReason);
  const failure = asText(message.errorMessage);
  return failure
    ? [answer.row, noticeRow(message.stopReason === "aborted" ? "interruption" : "error", shown(failure))]
    : [answer.row];
}

/** Undefined for a record that we do not know. */
function rowsOf(record: JsonObject): Row[] | undefined {
  const message = record.type === "message" ? objectOf(record.message) : record;
  switch (record.type === "message" ? `role ${spelled(message.role)}` : record.type) {
    case "role user":
      return [{ role: "user", content: shown(message.content) }];
    case "role assistant":
      return answerRows(message);
    case "role toolResult": {
      const call = { tool_call_id: asText(message.toolCallId), tool_name: asText(message.toolName) };
      return [
        {
          role: "tool",
          ...call,
          content: shown(message.content),
          display_metadata: message.isError ? { is_error: true } : undefined,
        },
      ];
    }
    case "role bashExecution":
      return [noticeRow("shell", shown(`$ ${spelled(message.command)}\n${asText(message.output) ?? ""}`))];
    case "role custom":
    case "role hookMessage":
    case "custom_message":
      return message.display ? [noticeRow("extension", shown(message.content))] : [];
    case "branch_summary":
      return [noticeRow("branch_summary", shown(record.summary))];
    case "compaction":
      return [summaryRow(asText(record.summary) ?? "")];
    default:
      return WITHOUT_ROWS.includes(spelled(record.type)) ? [] : undefined;
  }
}

function readFacts(out: SessionOut, record: JsonObject): void {
  if (record.type === "session") {
    Object.assign(out.fields, { started_at: timeOf(record.timestamp), cwd: asText(record.cwd) });
    // It names the parent's file, which is `<time>_<id>.jsonl`.
    out.linkTo(
      /_([^_/\\]+)\.jsonl$/.exec(asText(record.parentSession ?? record.branchedFrom) ?? "")?.[1],
      "_branched_from",
    );
  }
  if (record.type === "session_info") out.fields.title = asText(record.name);
  const { role, model, provider, usage } = objectOf(record.message);
  if (role !== "assistant") return;
  Object.assign(out.fields, { model: asText(model), billing_provider: asText(provider) });
  const { input, output, cacheRead, cacheWrite, cost } = objectOf(usage);
  const tokens = {
    input_tokens: input,
    output_tokens: output,
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
  };
  out.add({ ...tokens, estimated_cost_usd: asNumber(objectOf(cost).total), api_call_count: 1 });
}

async function* read(log: LogFile): AsyncGenerator<ReadEvent> {
  const stateAt = await surveyStates(log);
  const out = new SessionOut(0);
  let id: string | undefined;
  for await (const { line, record } of log.records()) {
    if (record.type === "session") id ??= asText(record.id);
    readFacts(out, record);
    const [rows, message] = [rowsOf(record), objectOf(record.message)];
    if (!rows) log.noteUnknown(message.role ?? record.type);
    for (const row of rows ?? [])
      yield out.row(row, stateAt(line), timeOf(record.timestamp) ?? timeOf(message.timestamp));
  }
  yield* out.end(id, "pi");
}

export const pi: Agent = {
  name: "pi",
  folders: (env, userHome) => [join(env.PI_CODING_AGENT_DIR || join(userHome, ".pi", "agent"), "sessions")],
  recognises: (record) => record.type === "session" && typeof record.id === "string",
  read,
};
