/** A `user` record may be a prompt, a tool's result, or something that Claude Code wrote in the user's name. */
import { asText, isObject, type Json, type JsonObject, type Row } from "@turnkeep/core";
import { blocksOf, contentOf, imagePart, noticeRow, objectOf, spelled, summaryRow, textPart } from "../rows.js";
import { withoutReminders } from "./reminders.js";

const UNSEEN_SPANS = ["system-reminder", "ide_opened_file", "ide_selection"];

const NOTICES: [opening: RegExp, kind: string][] = [
  [/^<command-(?:name|message)>/, "command"],
  [/^<local-command-/, "command_output"],
  [/^<bash-input>/, "shell"],
  [/^<bash-std(?:out|err)>/, "shell_output"],
  [/^<task-notification>/, "task_notification"],
  [/^<teammate-message/, "teammate_message"],
  [/^<user-memory-input>/, "memory"],
  [/^\[Request interrupted/, "interruption"],
  [/^(?:Stop hook feedback|Operation stopped by hook):/, "hook"],
  [/^Caveat: The messages below/, "caveat"],
  [/^This session is being continued/, "continuation"],
];

function withoutSpans(text: string): string {
  return UNSEEN_SPANS.reduce((rest, tag) => {
    const [first = "", ...others] = rest.split(`<${tag}>`);
    const close = `</${tag}>`;
    const kept = others.map((piece) =>
      piece.includes(close) ? piece.slice(piece.indexOf(close) + close.length) : `<${tag}>${piece}`,
    );
    return others.length === 0 ? rest : [first, ...kept].join("").trim();
  }, text);
}

export function partOf(block: JsonObject): JsonObject {
  const { data, media_type, url } = objectOf(block.source);
  if (block.type === "image")
    return imagePart(asText(data) ? `data:${spelled(media_type)};base64,${data}` : spelled(url));
  return typeof block.text === "string" ? textPart(block.text) : block;
}

/** A notice as the terminal showed it, without the tags around it. */
function noticeText(kind: string, text: string): string {
  const inside = (tag: string): string => text.split(`<${tag}>`)[1]?.split(`</${tag}>`)[0]?.trim() ?? "";
  if (kind === "command")
    return `${inside("command-name") || inside("command-message")} ${inside("command-args")}`.trim();
  if (kind === "shell") return `$ ${inside("bash-input")}`;
  return text
    .replace(/<\/?(?:local-command-\w+|bash-std(?:out|err)|user-memory-input)>/g, "\n")
    .replace(/^\n+/, "")
    .trimEnd();
}

/** What was typed, or a notice. Nothing if the user saw nothing. */
function typedRow(content: Json | undefined): Row | undefined {
  const parts = blocksOf(content)
    .filter((block) => block.type !== "tool_result")
    .map((block) => (typeof block.text === "string" ? textPart(withoutSpans(block.text)) : partOf(block)))
    .filter((part) => part.type !== "text" || spelled(part.text).trim() !== "");
  if (parts.length === 0) return undefined;
  const opening = asText(parts[0]?.text)?.trimStart() ?? "";
  const kind = NOTICES.find(([pattern]) => pattern.test(opening))?.[1];
  if (!kind) return { role: "user", content: contentOf(parts) };
  const shown = contentOf([textPart(noticeText(kind, opening)), ...parts.slice(1)]);
  return shown === "" ? undefined : noticeRow(kind, shown);
}

export function userRows(record: JsonObject): Row[] {
  const { content } = objectOf(record.message);
  if (record.isCompactSummary)
    return [summaryRow(spelled(contentOf(blocksOf(content).filter((block) => block.type === "text"))))];
  if (record.isMeta) return [];
  const results = blocksOf(content).filter((block) => block.type === "tool_result");
  const rows: Row[] = results.map((block) => ({
    role: "tool",
    tool_call_id: asText(block.tool_use_id),
    content: contentOf(withoutReminders(blocksOf(block.content).map(partOf), record.toolUseResult)),
    display_metadata: block.is_error ? { is_error: true } : undefined,
  }));
  const typed = typedRow(content);
  if (!typed) return rows;
  // A subagent is prompted by its parent, and text beside a result by the tool.
  const kind = typed.display_kind ?? (record.isSidechain ? "delegation" : results.length > 0 ? "tool_note" : undefined);
  return [...rows, { ...typed, display_kind: kind }];
}

/** Rows of the records that are neither `user` nor `assistant`. */
export function sideRows({ type, subtype, content, attachment }: JsonObject): Row[] {
  const isQueued = type === "attachment" && isObject(attachment) && attachment.type === "queued_command";
  const row = isQueued ? typedRow(attachment.prompt) : subtype === "local_command" ? typedRow(content) : undefined;
  return row ? [isQueued ? row : { display_kind: "command_output", ...row }] : [];
}
