/**
 * One message of a log can be read differently on two days: an answer was half written, a large output's file has
 * gone, or the earlier turnkeep knew less. This tells such a pair from two different messages.
 */
import {
  asNumber,
  asText,
  isSameRow,
  partsOf,
  type Row,
  readRowText,
  sameValue,
  textOf,
  toolCallsOf,
} from "@turnkeep/core/internal";
import { isPreview } from "@turnkeep/readers";

/** Which reading is the fuller one. `unfinished` is the home's, where the log is an older copy. */
export type Reading = "same" | "log" | "home" | "unfinished";

const wordsOf = (row: Row): string => textOf(partsOf(row.content));

/** Pieces of an answer are joined by empty lines, and a damaged line may have hidden any of them. */
function isWithin(part: string, whole: string): boolean {
  let at = 0;
  for (const paragraph of part.split("\n\n")) {
    at = whole.indexOf(paragraph, at);
    if (at < 0) return false;
    at += paragraph.length;
  }
  return true;
}

function isPartOf(part: Row, whole: Row): boolean {
  const calls = new Set(toolCallsOf(whole).map(({ id, arguments: input }) => `${id} ${input}`));
  return (
    isWithin(wordsOf(part), wordsOf(whole)) &&
    isWithin(asText(part.reasoning) ?? "", asText(whole.reasoning) ?? "") &&
    toolCallsOf(part).every(({ id, arguments: input }) => calls.has(`${id} ${input}`))
  );
}

function ofAnswers(home: Row, log: Row): Reading | undefined {
  if (isPartOf(home, log)) return "log";
  return isPartOf(log, home) ? "unfinished" : undefined;
}

/** An output never gives way to its preview, nor to a file that was cut short. */
function ofOutputs(home: string, log: string): Reading | undefined {
  if (isPreview(home) !== isPreview(log)) return isPreview(home) ? "log" : "home";
  if (home.startsWith(log)) return "home";
  if (log.startsWith(home)) return "log";
  return isPreview(home) ? (log.length > home.length ? "log" : "home") : undefined;
}

/** Readers learn to take an agent's wrapping off what the user typed. */
const isUnwrapped = (home: string, log: string): boolean =>
  home.startsWith("<") || (home.trimStart().startsWith("#") && log.split("\n\n").every((part) => home.includes(part)));

/** Codex words a review's findings for its model in the user's name. Version 0.1 stored that as a prompt. */
export const isMistakenPrompt = (row: Row): boolean => row.role === "user" && wordsOf(row).startsWith("<user_action>");

/** Codex's model writes a summary as an answer. Version 0.1 stored that answer too, just before the summary. */
export function isDraftOf(row: Row, next: Row): boolean {
  if (row.role !== "assistant" || next.role !== "user" || row.tool_calls) return false;
  const words = wordsOf(row).trim();
  return words !== "" && readRowText(next).summary?.trim().endsWith(words) === true;
}

function ofDifferentWords(home: Row, log: Row): Reading | undefined {
  if (home.role === "assistant") return ofAnswers(home, log);
  const [ours, theirs] = [wordsOf(home), wordsOf(log)];
  // Version 0.1 left parts in a result that only the agent's own vendor takes.
  if (home.role === "tool" && ours === theirs) return "log";
  // opencode writes a prompt's attachments a moment after its text.
  if (
    home.role === "user" &&
    Array.isArray(log.content) &&
    home.content === wordsOf({ content: log.content.slice(0, 1) })
  )
    return "log";
  const isOutput = home.role === "tool" || (home.display_kind && home.display_kind === log.display_kind);
  return (
    (isOutput && ofOutputs(ours, theirs)) || (home.role === "user" && isUnwrapped(ours, theirs) ? "log" : undefined)
  );
}

/** Undefined if the rows are not one message. */
export function readingOf(home: Row, log: Row): Reading | undefined {
  if (home.role !== log.role || !sameValue(home.tool_call_id, log.tool_call_id)) return undefined;
  const isSame = isSameRow(home, log, { ignoreTime: true }) && sameValue(home.reasoning, log.reasoning);
  if (sameValue(home.timestamp, log.timestamp)) return isSame ? "same" : ofDifferentWords(home, log);
  // A queued prompt has the queue's time until its own record is written.
  if (home.role === "user") return isSame ? "log" : undefined;
  // An answer has the time of its first piece, which may have been on a damaged line.
  const hasEarlierPiece = home.role === "assistant" && (asNumber(log.timestamp) ?? 0) < (asNumber(home.timestamp) ?? 0);
  return hasEarlierPiece && !isSame && isPartOf(home, log) ? "log" : undefined;
}
