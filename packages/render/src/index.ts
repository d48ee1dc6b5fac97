import type { SaveSnapshot } from "@turnkeep/core";
import type { TranscriptOptions } from "./facts.js";
import type { TerminalOptions } from "./terminal/screen.js";

export type { TranscriptOptions } from "./facts.js";
export { type IndexEntry, renderIndex } from "./html/index-page.js";
export { renderMarkdown } from "./markdown/markdown.js";
export type { TerminalOptions } from "./terminal/screen.js";

/** One self-contained page. Its code is loaded on first use, so that a Markdown save does not pay for it. */
export async function* renderHtml(snapshot: SaveSnapshot, options: TranscriptOptions = {}): AsyncGenerator<string> {
  const { renderPage } = await import("./html/page.js");
  yield* renderPage(snapshot, options);
}

/** Text for a terminal. Nothing in the conversation can send it a control code. */
export async function* renderTerminal(
  snapshot: SaveSnapshot,
  options: TranscriptOptions = {},
  terminal: TerminalOptions = {},
): AsyncGenerator<string> {
  const { renderText } = await import("./terminal/terminal.js");
  yield* renderText(snapshot, options, terminal);
}
