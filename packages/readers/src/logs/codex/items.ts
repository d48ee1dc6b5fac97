/** The items of a Codex conversation, which are those of OpenAI's Responses API. */
import { asText, isObject, type JsonObject, type Row } from "@turnkeep/core";
import { type Answer, blocksOf, contentOf, imagePart, spelled, textPart, toolCall } from "../rows.js";

/** What Codex says in the user's name. */
const UNSEEN =
  /^\s*(?:# AGENTS\.md(?: instructions| *\r?\n)|<(?:environment_context|user_instructions|INSTRUCTIONS|skill|turn_aborted|subagent_notification|user_shell_command|recommended_plugins)>|<\/?image(?: name=[^>]*)?>\s*$)/;

function partOf(block: JsonObject): JsonObject {
  if (block.type === "input_image" && asText(block.image_url)) return imagePart(String(block.image_url));
  return typeof block.text === "string" ? textPart(block.text) : block;
}

/** Undefined unless the item is something that was typed. */
export function promptOf(item: JsonObject): Row | undefined {
  if (item.type !== "message" || item.role !== "user") return undefined;
  const parts = blocksOf(item.content).filter((block) => !UNSEEN.test(asText(block.text) ?? ""));
  return parts.length > 0 ? { role: "user", content: contentOf(parts.map(partOf)) } : undefined;
}

export function resultOf({ type, call_id, output, tools }: JsonObject): Row | undefined {
  if (!spelled(type).endsWith("_output")) return undefined;
  const content = isObject(output) ? (output.content ?? JSON.stringify(output)) : (output ?? tools);
  return { role: "tool", tool_call_id: asText(call_id), content: contentOf(blocksOf(content).map(partOf)) };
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
  } else {
    // Arguments are JSON everywhere else, so free text gets a name.
    const input = item.arguments ?? item.action ?? { input: item.input };
    answer.addCall(toolCall(call_id ?? id, name ?? spelled(type).replace(/_call$/, ""), input));
  }
}
