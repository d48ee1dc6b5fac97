import type { MessageEntry, Part, SaveSnapshot, ToolCall, TranscriptEntry } from "@turnkeep/core";
import { oneLine } from "@turnkeep/core/internal";
import { withoutControls } from "../controls.js";
import { renderEntries } from "../entries.js";
import { displayTime, type Facts, factsOf, speakerOf, type TranscriptOptions } from "../facts.js";
import { isInlineImage } from "../images.js";
import { jsonFields } from "../tools/json-fields.js";
import { isContained } from "./containment.js";

/** One line of the user's text, such as a title or a tool's name. An underscore inside a word means nothing. */
function inline(text: string): string {
  return oneLine(text).replace(/[\\`*[\]<>#|~&%$=]|(?<![a-z0-9])_|_(?![a-z0-9])/gi, "\\$&");
}

function fenced(text: string, language = "text"): string {
  let length = 3;
  if (text.includes("```")) for (const [run] of text.matchAll(/`{3,}/g)) length = Math.max(length, run.length + 1);
  const fence = "`".repeat(length);
  return `${fence}${language}\n${text}\n${fence}\n\n`;
}

/** Inside JSON, a file or a command's output is one long line of escapes. Such a field gets a block of its own. */
function code(text: string): string {
  const fields = /\\(?:n|u001b)/.test(text) ? jsonFields(text) : undefined;
  if (!fields) return fenced(withoutControls(text), text.startsWith('{"') ? "json" : "text");
  let blocks = "";
  for (const [name, value] of Object.entries(fields)) {
    if (typeof value !== "string" || !(value.includes("\n") || value.includes("\x1b"))) continue;
    blocks += `**${inline(name)}:**\n\n${fenced(withoutControls(value), name === "diff" ? "diff" : "text")}`;
    fields[name] = undefined;
  }
  const rest = JSON.stringify(fields);
  return (rest === "{}" ? "" : fenced(rest, "json")) + blocks;
}

function prose(given: string): string {
  const text = withoutControls(given);
  return isContained(text) ? `${text}\n\n` : fenced(text);
}

function folded(label: string, body: string): string {
  return `<details>\n<summary>${label}</summary>\n\n${body}</details>\n\n`;
}

function partsOf(parts: Part[], renderText: (text: string) => string): string {
  let out = "";
  for (const part of parts) {
    if (part.type === "text") out += renderText(part.text);
    else out += isInlineImage(part.url) ? `![Image](${part.url})\n\n` : `Image, not loaded:\n\n${code(part.url)}`;
  }
  return out;
}

function callOf(call: ToolCall): string {
  return `**Tool call: ${inline(call.name)}**\n\n${call.arguments && code(call.arguments)}`;
}

function messageOf(message: MessageEntry): string {
  const time = displayTime(message.time);
  const level = message.role === "user" || message.role === "assistant" ? "##" : "###";
  let out = `${level} ${message.name ? inline(speakerOf(message)) : speakerOf(message)}${time ? ` · ${time}` : ""}\n\n`;
  if (message.reasoning) out += folded("Reasoning", prose(message.reasoning));
  out += message.role === "tool" ? folded("Result", partsOf(message.parts, code)) : partsOf(message.parts, prose);
  for (const call of message.calls) out += callOf(call);
  return out;
}

function entryOf(entry: TranscriptEntry): string {
  if (entry.type === "message") return messageOf(entry);
  if (entry.type !== "compaction") return "";
  const summary = entry.summary && folded("Summary", prose(entry.summary));
  return `---\n\n**Compacted here.** The model went on from a summary of the turns above.\n\n${summary}`;
}

function headerOf({ title, items, warnings }: Facts): string {
  const list = items.map(([label, value]) => `- **${label}:** ${inline(value)}\n`).join("");
  return `# ${inline(title)}\n\n${list}\n${warnings.map((warning) => `> ${warning}\n\n`).join("")}`;
}

export async function* renderMarkdown(snapshot: SaveSnapshot, options: TranscriptOptions = {}): AsyncGenerator<string> {
  yield headerOf(factsOf(snapshot, options));
  yield* renderEntries(snapshot, options, entryOf);
}
