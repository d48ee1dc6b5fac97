/** The items of a Codex conversation, which are those of OpenAI's Responses API. */
import { asText, isObject, type Json, type JsonObject, parseJson, type Row } from "@turnkeep/core";
import {
  type Answer,
  blocksOf,
  contentOf,
  imagePart,
  noticeRow,
  spelled,
  summaryRow,
  textPart,
  toolCall,
} from "../rows.js";
import type { Entry } from "./rollout.js";

/** How the texts open that Codex says in the user's name. */
const UNSEEN = [
  /^# AGENTS\.md(?: instructions| *\r?\n)/,
  /^<(?:environment_context|user_instructions|INSTRUCTIONS|skill|turn_aborted|subagent_notification|user_shell_command)>/,
  /^<(?:recommended_plugins>|goal_context>|codex_internal_context )/,
  /^<(external_[^>]+)>.*<\/\1>$/s,
];
/** Older releases warn the model in the user's name. A user may paste such a line too, so it stays as a notice. */
const WARNING =
  /^Warning: (?:apply_patch was requested via|The maximum number of unified exec|Your account was flagged for)[^\n?]*$/;
const IMAGE_LABEL = /^<\/?image(?: name=[^>]*)?>$/;
const HOOK = /^<hook_prompt [^>]*>(.*)<\/hook_prompt>$/s;
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

const textIn = (block: JsonObject | undefined): string => asText(block?.text)?.trim() ?? "";
const isUnseen = (block: JsonObject | undefined): boolean => UNSEEN.some((pattern) => pattern.test(textIn(block)));

function partOf(block: JsonObject): JsonObject {
  if (block.type === "input_image" && asText(block.image_url)) return imagePart(String(block.image_url));
  return typeof block.text === "string" ? textPart(block.text) : block;
}

const readable = (content: Json | undefined): Json =>
  contentOf(
    blocksOf(content)
      .filter(({ type }) => type !== "encrypted_content")
      .map(partOf),
  );

function userRow(blocks: JsonObject[]): Row | undefined {
  const feedback = blocks.flatMap((block) => HOOK.exec(textIn(block))?.[1] ?? []).join("\n\n");
  if (feedback)
    return noticeRow("hook", readable(feedback.replace(/&(lt|gt|amp|quot|apos);/g, (_, name) => ENTITIES[name] ?? "")));
  if (blocks.length === 1 && WARNING.test(textIn(blocks[0]))) return noticeRow("warning", readable(blocks));
  // Codex sends its context as one message, which may have parts that we do not know.
  if (isUnseen(blocks[0])) return undefined;
  const parts = blocks.filter((block) => !isUnseen(block) && !IMAGE_LABEL.test(textIn(block)));
  return parts.length > 0 ? { role: "user", content: readable(parts) } : undefined;
}

/** What another agent sent. Codex has had three forms for it, the oldest being JSON in an assistant's message. */
function mailOf({ type, payload }: Entry): Json | undefined {
  if (type === "inter_agent_communication") return readable(payload.content);
  if (type !== "response_item") return undefined;
  if (payload.type === "agent_message") return readable(payload.content);
  const text = payload.role === "assistant" ? textIn(blocksOf(payload.content)[0]) : "";
  const envelope = text.startsWith("{") ? parseJson(text) : undefined;
  const isMail = isObject(envelope) && ["author", "recipient", "trigger_turn"].every((key) => key in envelope);
  return isMail ? readable(envelope.content) : undefined;
}

/** What was said to the model: a prompt, a subagent's task or a notice. Undefined for anything else. */
export function inputOf(entry: Entry, isSubagent: boolean): Row | undefined {
  const { type, payload } = entry;
  const mail = mailOf(entry);
  if (mail !== undefined) return noticeRow(isSubagent ? "delegation" : "agent_message", mail || "(encrypted)");
  if (type !== "response_item" || payload.type !== "message" || payload.role !== "user") return undefined;
  const row = userRow(blocksOf(payload.content));
  return row && isSubagent ? { display_kind: "delegation", ...row } : row;
}

/** The rows that no item stands for: a summary, and an interruption. */
export function markerOf({ type, payload }: Entry): Row | undefined {
  // Its replacement_history repeats old prompts, and is left out.
  if (type === "compacted") {
    const message = asText(payload.message) ?? "";
    const [first = ""] = message.split("\n", 1);
    const isInstruction = first.includes("Another language model") && first.includes("Here is the summary");
    return summaryRow(isInstruction ? message.slice(first.length + 1) : message);
  }
  // A turn is also aborted when the next replaces it, which the user is not told.
  const isInterruption = type === "event_msg" && payload.type === "turn_aborted" && payload.reason === "interrupted";
  return isInterruption ? noticeRow("interruption", "Interrupted by the user") : undefined;
}

export function resultOf({ type, call_id, output, tools }: JsonObject): Row | undefined {
  if (!spelled(type).endsWith("_output")) return undefined;
  const content = isObject(output) ? (output.content ?? JSON.stringify(output)) : (output ?? tools);
  return { role: "tool", tool_call_id: asText(call_id), content: readable(content) };
}

export function isOfAnswer({ type, role }: JsonObject): boolean {
  return type === "reasoning" || role === "assistant" || spelled(type).endsWith("_call");
}

/** An answer is reasoning, then a text, then calls. Whatever goes back in that order begins the next. */
export function continues(answer: Answer, item: JsonObject): boolean {
  return spelled(item.type).endsWith("_call") || answer.parts.length + answer.calls.length === 0;
}

export function addToAnswer(answer: Answer, item: JsonObject): void {
  const { type, name, call_id, id } = item;
  if (type === "reasoning") {
    for (const block of [...blocksOf(item.summary), ...blocksOf(item.content)])
      answer.thoughts.push(asText(block.text) ?? "");
  } else if (type === "message") {
    for (const block of blocksOf(item.content)) answer.parts.push(partOf(block));
  } else if (type === "image_generation_call") {
    answer.addCall(toolCall(id, "image_generation", { prompt: item.revised_prompt }));
    if (asText(item.result)) answer.parts.push(imagePart(`data:image/png;base64,${item.result}`));
  } else {
    // Arguments are JSON everywhere else, so free text gets a name.
    const input = item.arguments ?? item.action ?? { input: item.input };
    answer.addCall(toolCall(call_id ?? id, name ?? spelled(type).replace(/_call$/, ""), input));
  }
}
