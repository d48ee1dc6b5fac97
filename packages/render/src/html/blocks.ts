import type { Part } from "@turnkeep/core";
import { withoutControls } from "../controls.js";
import { isInlineImage } from "../images.js";
import { attribute, text } from "./escape.js";
import { languageOf, scan } from "./syntax.js";

export function folded(kind: string, summary: string, body: string): string {
  return `<details class="${kind}"><summary>${summary}</summary>\n${body}</details>`;
}

export function image(url: string, description = ""): string {
  return `<img alt="${attribute(description || "Attached image")}" src="${url}">`;
}

export function partsOf(parts: Part[], renderText: (text: string) => string): string {
  let html = "";
  for (const part of parts) {
    if (part.type === "text") html += renderText(part.text);
    else html += isInlineImage(part.url) ? image(part.url) : `<p class="note">Image, not loaded: ${text(part.url)}</p>`;
  }
  return html;
}

export function highlighted(source: string, name: string): string {
  const language = languageOf(name);
  if (!language) return text(source);
  const clean = withoutControls(source);
  let html = "";
  let done = 0;
  scan(clean, language, (kind, start, end) => {
    const token = text(clean.slice(start, end));
    html += text(clean.slice(done, start)) + (kind === "mask" ? token : `<span class="${kind}">${token}</span>`);
    done = end;
  });
  return html + text(clean.slice(done));
}

/** The start of a numbered line, as Hermes, Claude Code and `cat -n` write it. */
const LINE_NUMBER = /^ {0,8}(\d{1,9})[|→\t]/;

function numberedLine(line: string): string {
  const match = LINE_NUMBER.exec(line);
  return match ? `<span data-line="${match[1]}">${line.slice(match[0].length)}\n</span>` : `${line}\n`;
}

/** Files are most of a long conversation and few are ever unfolded, so the page's script highlights them then. */
export function file(content: string, path: string, mayBeNumbered = true): string {
  const language = languageOf(path.slice(path.search(/[^./\\]{0,12}$/)));
  const isNumbered = mayBeNumbered && LINE_NUMBER.test(content);
  const html = isNumbered ? text(content).split("\n").map(numberedLine).join("") : text(content);
  return `<pre><code${language ? ` data-language="${language}"` : ""}>${html}</code></pre>`;
}
