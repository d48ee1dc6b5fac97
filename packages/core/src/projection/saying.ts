/**
 * What a row says: the part of it that survives being copied by a compaction.
 *
 * Content will not do. A copy of a tool result may be pruned to a stub, a call's arguments may be shortened, and an
 * image is replaced by a stand-in. Ids will not do either: some providers give every call the same one. So two rows
 * that say the same are only candidates; their timestamps or their places decide.
 */
import { type ToolCall, textOf, toolCallsOf } from "../content.js";
import { asText } from "../json.js";
import type { Row } from "../rows.js";
import { type RowText, readRowText } from "./own-text.js";

const IMAGE_STAND_IN = /\n?\[(?:screenshot|Attached image — stripped after compression)\]/g;

/** Undefined for a row with nothing of its own, such as a bare summary or task list. */
export function sayingOf(
  row: Row,
  text: RowText = readRowText(row),
  calls: ToolCall[] = toolCallsOf(row),
): string | undefined {
  const role = asText(row.role);
  if (role === "tool") return `result ${asText(row.tool_call_id)}`;
  if (calls.length > 0) return `${role} calls ${calls.map((call) => call.id ?? call.name).join(" ")}`;
  if (text.own.length === 0) return undefined;
  const own = textOf(text.own);
  return `${role} writes ${(own.includes("[") ? own.replace(IMAGE_STAND_IN, "") : own).trim()}`;
}

/** A 53-bit hash that is never 0. It stands for a saying, so that a million rows need no strings in memory. */
export function fingerprint(text: string): number {
  let low = 0x811c9dc5;
  let high = text.length;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul(high + unit, 0x9e3779b1) ^ (high >>> 15);
  }
  return (high >>> 12) * 2 ** 32 + (low >>> 0) + 1;
}
