import type { SaveSnapshot } from "@turnkeep/core";
import { entriesOf } from "../entries.js";
import { type Facts, factsOf, type TranscriptOptions } from "../facts.js";
import { ArticleWriter } from "./articles.js";
import { SCRIPT } from "./assets.js";
import { documentHead } from "./document.js";
import { text } from "./escape.js";
import { NAVIGATION } from "./navigation.js";

/** Past this many messages, the browser lays out only those near the screen. */
const LONG_PAGE = 400;
/** Each chunk costs its reader a write, and a longer one costs memory. */
const CHUNK_LENGTH = 32_768;

function mastheadOf({ title, items, warnings }: Facts): string {
  const facts = items.map(([label, value]) => `<div><dt>${label}</dt><dd>${text(value)}</dd></div>`).join("");
  const notes = warnings.map((warning) => `<p class="warning">${text(warning)}</p>`).join("");
  return `<header class="masthead"><h1>${text(title)}</h1><dl>${facts}</dl>${notes}</header>\n`;
}

export async function* renderPage(snapshot: SaveSnapshot, options: TranscriptOptions): AsyncGenerator<string> {
  const facts = factsOf(snapshot, options);
  const main = snapshot.counts.messages > LONG_PAGE ? '<main class="long">' : "<main>";
  yield `${documentHead(facts.title)}<body>${mastheadOf(facts)}${NAVIGATION}${main}\n`;
  const writer = new ArticleWriter();
  let chunk = "";
  for await (const page of entriesOf(snapshot, options)) {
    for (const entry of page) {
      chunk += writer.add(entry);
      if (chunk.length < CHUNK_LENGTH) continue;
      yield chunk;
      chunk = "";
    }
  }
  yield `${chunk}${writer.flush()}</main>\n<script>${SCRIPT.text}</script></body></html>\n`;
}
