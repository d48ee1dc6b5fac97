import type { SaveSnapshot } from "@turnkeep/core";
import { renderEntries } from "../entries.js";
import { type Facts, factsOf, type TranscriptOptions } from "../facts.js";
import { ArticleWriter } from "./articles.js";
import { SCRIPT } from "./assets.js";
import { documentHead } from "./document.js";
import { text } from "./escape.js";
import { LongTexts } from "./long-texts.js";
import { NAVIGATION } from "./navigation.js";

/** Past this many messages, the browser lays out only those near the screen. */
const LONG_PAGE = 400;

function mastheadOf({ title, items, warnings }: Facts): string {
  const facts = items.map(([label, value]) => `<div><dt>${label}</dt><dd>${text(value)}</dd></div>`).join("");
  const notes = warnings.map((warning) => `<p class="warning">${text(warning)}</p>`).join("");
  return `<header class="masthead"><h1>${text(title)}</h1><dl>${facts}</dl>${notes}</header>\n`;
}

export async function* renderPage(snapshot: SaveSnapshot, options: TranscriptOptions): AsyncGenerator<string> {
  const facts = factsOf(snapshot, options);
  const main = snapshot.counts.messages > LONG_PAGE ? '<main class="long">' : "<main>";
  yield `${documentHead(facts.title)}<body>${mastheadOf(facts)}${NAVIGATION}${main}\n`;
  const long = new LongTexts();
  const writer = new ArticleWriter(long);
  yield* renderEntries(
    snapshot,
    options,
    (entry) => writer.add(entry),
    (html) => long.fillIn(html),
  );
  yield* long.fillIn(writer.flush());
  yield `</main>\n<script>${SCRIPT.text}</script></body></html>\n`;
}
