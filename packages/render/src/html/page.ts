import type { MessageEntry, Part, SaveSnapshot, TranscriptEntry } from "@turnkeep/core";
import { withoutControls } from "../controls.js";
import { entriesOf } from "../entries.js";
import { displayTime, factsOf, speakerOf, type TranscriptOptions } from "../facts.js";
import { isInlineImage } from "../images.js";

const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
const STYLE =
  ":root{color-scheme:light dark}body{font:16px/1.5 system-ui,sans-serif;max-width:48rem;margin:auto;padding:1rem}" +
  "pre,.text{white-space:pre-wrap;overflow-wrap:anywhere}h2{font-size:1rem}img{max-width:100%}";

function text(raw: string): string {
  return withoutControls(raw).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

const block = (raw: string): string => `<div class="text">${text(raw)}</div>`;
const folded = (label: string, body: string): string => `<details><summary>${label}</summary>${body}</details>`;

function partOf(part: Part): string {
  if (part.type === "text") return block(part.text);
  return isInlineImage(part.url) ? `<img alt="Attached image" src="${part.url}">` : block(part.url);
}

function articleOf(message: MessageEntry): string {
  const parts = message.parts.map(partOf).join("");
  return [
    `<article data-role="${message.role}"><h2>${text(speakerOf(message))} ${displayTime(message.time) ?? ""}</h2>`,
    message.reasoning ? folded("Reasoning", block(message.reasoning)) : "",
    message.role === "tool" ? folded("Result", parts) : parts,
    ...message.calls.map((call) => `<p>Tool call: ${text(call.name)}</p><pre>${text(call.arguments)}</pre>`),
    "</article>\n",
  ].join("");
}

function entryOf(entry: TranscriptEntry): string {
  return entry.type === "message" ? articleOf(entry) : `<hr>${folded("Compacted here", block(entry.summary))}\n`;
}

export async function* renderHtml(snapshot: SaveSnapshot, options: TranscriptOptions = {}): AsyncGenerator<string> {
  const { title, items, warnings } = factsOf(snapshot, options);
  yield `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width,initial-scale=1"><title>${text(title)}</title><style>${STYLE}</style></head>
<body><header><h1>${text(title)}</h1><ul>${items.map((item) => `<li>${text(item.join(": "))}</li>`).join("")}</ul>
${warnings.map((warning) => `<p>${text(warning)}</p>`).join("")}</header><main>\n`;
  for await (const page of entriesOf(snapshot, options)) yield page.map(entryOf).join("");
  yield "</main></body></html>\n";
}
