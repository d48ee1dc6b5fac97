/** What `--only`, `--no-tools` and `--no-reasoning` leave out of a transcript. */
import type { Part } from "./content.js";
import type { SaveOptions } from "./request.js";
import type { MessageEntry, TranscriptEntry } from "./transcript.js";

/**
 * Some models open their answer with their reasoning, which is not closed if they were cut off. Further down, or before
 * a space and never closed, the tag is what the answer speaks of.
 */
const THOUGHTS = /\s*<(think|thinking|reasoning|REASONING_SCRATCHPAD)>(?:.*?<\/\1>\s*|(?! ).*)/gsy;

function withoutParts(message: MessageEntry, types: RegExp): MessageEntry {
  return { ...message, parts: message.parts.filter((part) => part.type !== "text" || !types.test(part.spells ?? "")) };
}

function withoutThoughts(part: Part): Part[] {
  if (part.type !== "text") return [part];
  const text = part.text.replace(THOUGHTS, "");
  return text ? [{ ...part, text }] : [];
}

function withoutReasoning(message: MessageEntry): MessageEntry {
  const { parts } = withoutParts(message, /thinking|reasoning/);
  return {
    ...message,
    reasoning: undefined,
    parts: message.role === "assistant" ? parts.flatMap(withoutThoughts) : parts,
  };
}

const isEmpty = ({ parts, calls, reasoning }: MessageEntry): boolean => parts.length + calls.length === 0 && !reasoning;

/** An entry without the parts that the user asked to leave out; nothing if that leaves it empty. */
export function trimEntry(entry: TranscriptEntry, options: Omit<SaveOptions, "format">): TranscriptEntry[] {
  if (options.only) return entry.type === "message" && entry.role === "user" ? [entry] : [];
  if (entry.type === "compaction") return [entry];
  if (options.tools === false && entry.role === "tool") return [];
  let message = entry;
  if (options.tools === false)
    message = { ...withoutParts(message, /tool_(?:use|result|call)|function_call/), calls: [] };
  if (options.reasoning === false) message = withoutReasoning(message);
  return isEmpty(message) && !isEmpty(entry) ? [] : [message];
}
