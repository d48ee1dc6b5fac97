import { formatCount, oneLine, plural } from "@turnkeep/core/internal";
import { displayTime } from "../facts.js";
import { documentHead } from "./document.js";
import { text } from "./escape.js";

export interface IndexEntry {
  /** The page's name, relative to the index. */
  file: string;
  id: string;
  title: string | null;
  startedAt: number | undefined;
  lastMessageAt: number | undefined;
  messages: number;
}

function rowOf({ file, id, title, startedAt, lastMessageAt, messages }: IndexEntry): string {
  const href = file.toWellFormed().split("/").map(encodeURIComponent).join("/");
  const link = `<a href="./${href}">${text(oneLine(title ?? "") || "Untitled")}</a><small>${text(oneLine(id))}</small>`;
  const times = [startedAt, lastMessageAt].map((time) => `<td>${displayTime(time) ?? ""}</td>`).join("");
  return `<tr><td>${link}</td>${times}<td class="right">${formatCount(messages)}</td></tr>\n`;
}

/** A list of exported pages, in the order given. It has no script. */
export function* renderIndex(pages: IndexEntry[]): Iterable<string> {
  const messages = pages.reduce((sum, page) => sum + page.messages, 0);
  yield `${documentHead("Conversations")}<body class="index"><header class="masthead"><h1>Conversations</h1>
<p>${plural(pages.length, "conversation")}, ${plural(messages, "message")}</p></header>
<main><table><thead><tr><th>Conversation</th><th>Started</th><th>Last message</th><th class="right">Messages</th></tr></thead><tbody>\n`;
  for (const page of pages) yield rowOf(page);
  yield "</tbody></table></main></body></html>\n";
}
