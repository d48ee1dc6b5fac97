/** What the user saw, in a form that any renderer can take. */
import { type Part, partsOf, type ToolCall, toolCallsOf } from "./content.js";
import { asNumber, asText } from "./json.js";
import { readRowText } from "./projection/own-text.js";
import type { Projection } from "./projection/project.js";
import type { Row } from "./rows.js";

export type MessageEntry = {
  type: "message";
  role: "user" | "assistant" | "tool" | "notice";
  /** A result's tool, or the kind of a notice. */
  name: string | undefined;
  time: number | undefined;
  /** The model no longer sees this message. */
  archived: boolean;
  parts: Part[];
  reasoning: string | undefined;
  calls: ToolCall[];
  /** The call that a result answers. */
  callId: string | undefined;
};

export type CompactionEntry = { type: "compaction"; summary: string };

export type TranscriptEntry = MessageEntry | CompactionEntry;

/** Hermes stores reasoning under two names, usually with the same text. */
function reasoningOf(row: Row): string | undefined {
  const [first, second] = [asText(row.reasoning), asText(row.reasoning_content)];
  const both = first && second && !first.includes(second.trim()) ? `${first}\n\n${second}` : (first ?? second);
  return both?.trim() ? both : undefined;
}

/** Turns the rows of a conversation, in order, into entries. */
export class Transcriber {
  /** Many results do not name their tool, so remember what the latest calls asked for. */
  #recentCalls: ToolCall[] = [];

  constructor(private readonly projection: Projection) {}

  /** Adds the entries of the row numbered `at`, if it has any. */
  transcribe(row: Row, at: number, entries: TranscriptEntry[]): void {
    const { projection } = this;
    if (!projection.isShown(at) && !projection.isDivider(at)) return;
    const text = row.role === "tool" ? { own: partsOf(row.content) } : readRowText(row);
    if (projection.isDivider(at)) entries.push({ type: "compaction", summary: text.summary ?? "" });
    if (!projection.isShown(at)) return;

    const calls = toolCallsOf(row);
    if (calls.length > 0) this.#recentCalls = calls;
    const callId = asText(row.tool_call_id);
    const kind = row.role === "tool" ? undefined : asText(row.display_kind);
    const role =
      !kind && (row.role === "user" || row.role === "assistant" || row.role === "tool") ? row.role : "notice";
    let name: string | undefined;
    if (role === "tool") name = asText(row.tool_name) ?? this.#recentCalls.find((call) => call.id === callId)?.name;
    if (role === "notice") name = kind ?? asText(row.role);
    entries.push({
      type: "message",
      role,
      name,
      time: asNumber(row.timestamp),
      archived: !projection.isInContext(at),
      parts: text.own,
      reasoning: reasoningOf(row),
      calls,
      callId,
    });
  }
}
