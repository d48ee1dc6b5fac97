import {
  asNumber,
  asText,
  costOf,
  FROM_MEMORY_WARNING,
  formatCount,
  isoTime,
  type MessageEntry,
  oneLine,
  plural,
  type SaveOptions,
  type SaveSnapshot,
  titleOf,
  tokensOf,
} from "@turnkeep/core";

/** What to leave out of a transcript. */
export type TranscriptOptions = Pick<SaveOptions, "tools" | "reasoning" | "only">;

/** The head of a transcript, the same in every format. */
export interface Facts {
  title: string;
  items: [label: string, value: string][];
  /** What a reader should know before trusting the file to be whole. */
  warnings: string[];
}

/** `2026-07-05 12:00:00 UTC` */
export function displayTime(seconds: number | undefined): string | undefined {
  const iso = isoTime(seconds);
  return iso && `${iso.slice(0, 10)} ${iso.slice(11, 19)} UTC`;
}

export function speakerOf({ role, name }: MessageEntry): string {
  const speaker = { user: "User", assistant: "Assistant", tool: "Tool", notice: "Notice" }[role];
  return name ? `${speaker}: ${oneLine(name)}` : speaker;
}

export function factsOf({ sessions, tip, counts, notes }: SaveSnapshot, options: TranscriptOptions): Facts {
  const tokens = sessions.reduce((sum, session) => sum + tokensOf(session), 0);
  const cost = sessions.reduce((sum, session) => sum + costOf(session), 0);
  const items: [string, string | false | undefined][] = [
    ["Session", tip.id],
    ["Source", asText(tip.source)],
    ["Model", asText(tip.model)],
    ["Started", displayTime(asNumber(sessions[0]?.started_at))],
    ["Last message", displayTime(counts.lastMessageAt)],
    ["Messages", `${formatCount(counts.messages)} (${plural(counts.prompts, "prompt")})`],
    ["Compactions", counts.compactions > 0 && formatCount(counts.compactions)],
    ["Tokens", tokens > 0 && formatCount(Math.round(tokens))],
    ["Cost", cost > 0 && `$${cost.toFixed(cost < 1 ? 4 : 2)}`],
  ];
  const warnings = [
    notes.from_memory && FROM_MEMORY_WARNING,
    notes.redacted && "Redacted: secrets are masked.",
    options.only && "Only the user's prompts are shown.",
    options.tools === false && "Tool calls and their results are left out.",
    options.reasoning === false && "Reasoning is left out.",
  ];
  return {
    title: oneLine(titleOf(sessions) ?? `Session ${tip.id}`),
    items: items.flatMap(([label, value]) => (value ? [[label, oneLine(value)] as [string, string]] : [])),
    warnings: warnings.filter((warning) => typeof warning === "string"),
  };
}
