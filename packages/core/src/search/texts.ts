/** Which texts of a message are searched, and how a match is shown. */
import { plainRowsOf } from "../blocks.js";
import { partsOf, textOf, toolCallsOf } from "../content.js";
import { wholeContentOf } from "../hermes/cached.js";
import { STEER_END } from "../hermes/machine-text.js";
import { asText, isObject, type Json, unwrapJson } from "../json.js";
import type { Row } from "../rows.js";
import { withoutTerminalCodes } from "../text.js";
import type { MessageEntry } from "../transcript.js";

export interface Match {
  /** On one line. The phrase is `excerpt.slice(...match)`. */
  excerpt: string;
  match: [start: number, end: number];
  /** It stands in what a prompt or an answer says, not in reasoning, a call, a result or a notice. */
  isTalk: boolean;
}

const CONTEXT = 50;

const mayBeJson = (text: string): boolean => /^\s*[[{"]/.test(text);

function stringsIn(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(stringsIn);
  if (!isObject(value)) return [String(value)];
  return Object.entries(value).map(([name, inner]) => `${name}: ${stringsIn(inner).join("\n")}`);
}

/**
 * Tools speak JSON. A page shows what is inside it, as `name: value`, and Markdown shows it as it was written, so a
 * phrase may have been copied from either.
 */
function readingsOf(text: string): string[] {
  const inner = mayBeJson(text) ? unwrapJson(text) : undefined;
  return (inner === undefined ? [text] : [stringsIn(inner).join("\n"), text]).map(withoutTerminalCodes);
}

function excerptOf(text: string, found: RegExpExecArray): Omit<Match, "isTalk"> {
  const [start, end] = [found.index, found.index + found[0].length];
  const flat = (piece: string): string =>
    piece.replace(/\p{Cs}/gu, "").replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ");
  const before = (start > CONTEXT ? "…" : "") + flat(text.slice(Math.max(0, start - CONTEXT), start)).trimStart();
  const after = flat(text.slice(end, end + CONTEXT)).trimEnd() + (end + CONTEXT < text.length ? "…" : "");
  return { excerpt: before + flat(found[0]) + after, match: [before.length, before.length + flat(found[0]).length] };
}

/** The first match of each pattern in a message. */
export function matchesIn(message: MessageEntry, patterns: RegExp[]): (Match | undefined)[] {
  const { parts, role, reasoning, calls } = message;
  const said = [...(parts.length > 1 ? parts.map((part) => textOf([part])) : []), textOf(parts)].flatMap(readingsOf);
  const texts = [...said, ...[reasoning ?? "", ...calls.map((call) => call.arguments)].flatMap(readingsOf)];
  return patterns.map((pattern) => {
    for (const [at, text] of texts.entries()) {
      const found = pattern.exec(text);
      if (found)
        return { ...excerptOf(text, found), isTalk: at < said.length && (role === "user" || role === "assistant") };
    }
    return undefined;
  });
}

/** For an index: texts among which stands all that `matchesIn` can find in the messages of this row. */
export function searchedTextsOf(stored: Row): string[] {
  const texts = plainRowsOf(stored).flatMap((row) => {
    const contents = [row.content, row.display_metadata ? wholeContentOf(row) : undefined].map(partsOf);
    return [
      ...contents.flatMap((parts) => [textOf(parts), ...parts.map((part) => textOf([part])).filter(mayBeJson)]),
      ...[row.reasoning, row.reasoning_content].map((text) => asText(text) ?? ""),
      ...toolCallsOf(row).map((call) => call.arguments),
    ];
  });
  return [...new Set(texts)].filter(Boolean).flatMap(readingsOf);
}

/** For an index: whether a match in this row can be one in a prompt or an answer. */
export const isTalk = ({ role, content }: Row): boolean =>
  role === "tool" ? typeof content !== "string" || content.endsWith(STEER_END) : Boolean(content);
