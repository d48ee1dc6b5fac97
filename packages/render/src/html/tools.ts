/** The body of a tool's fold. */
import { type Block, extensionOf, type Field, isLarge, spell, type Task } from "../tools/blocks.js";
import { attachment, diffLines, highlighted } from "./blocks.js";
import { text, withReturns } from "./escape.js";
import type { LongTexts } from "./long-texts.js";
import { prose } from "./prose.js";
import { languageOf } from "./syntax.js";
import { painter } from "./terminal.js";

/** The start of a numbered line, as Hermes, Claude Code and `cat -n` write it. */
const LINE_NUMBER = /^ {0,8}(\d{1,9})[|→\t]/;
const NUMBERED_LINES = new RegExp(`(?<=^|\\n)${LINE_NUMBER.source.slice(1)}([^\\n]*\\n?)`, "g");
/** A longer report is shown as plain text, which can stream. */
const MAX_PROSE = 256 * 1024;

const exact = (content: string): string => withReturns(text(content));
const numbered = (content: string): string => exact(content).replace(NUMBERED_LINES, '<span data-line="$1">$2</span>');

/** It scrolls, so the keyboard must reach it. */
const box = (kind: string, html: string, attributes = ""): string =>
  `<pre${kind && ` class="${kind}"`} tabindex="0"><code${attributes}>${html}</code></pre>`;

/** What a command printed, in its colours. */
export const terminal = (output: string, long: LongTexts): string => box("terminal", long.markUp(output, painter()));

function plain(content: string, long: LongTexts): string {
  return content.includes("\x1b[") ? terminal(content, long) : box("text", long.markUp(content, text));
}

function fieldOf([name, value]: Field, long: LongTexts): string {
  const term = `<dt>${text(name)}</dt> `;
  if (!isLarge(value)) return `<div>${term}<dd>${text(spell(value))}</dd></div>\n`;
  const json = (): string =>
    box(
      "",
      long.markUp(spell(value), (slice) => highlighted(slice, "json")),
    );
  return `<div class="block">${term}<dd>${typeof value === "string" ? plain(value, long) : json()}</dd></div>\n`;
}

function fieldsOf(fields: Field[], long: LongTexts): string {
  return fields.length > 0 ? `<dl class="fields">${fields.map((field) => fieldOf(field, long)).join("")}</dl>` : "";
}

function taskOf({ text: content, state, fields }: Task, long: LongTexts): string {
  const label = state ? ` <small>${state.replace("_", " ")}</small>` : "";
  return `<li class="${state ?? "pending"}">${text(content)}${label}${fieldsOf(fields, long)}</li>\n`;
}

export function blockOf(block: Block, long: LongTexts): string {
  switch (block.type) {
    case "command":
      return box("command", long.markUp(block.text, exact), ' data-language="shell"');
    case "output":
      return terminal(block.text, long);
    case "diff":
      return box("diff", long.markUp(block.text, diffLines));
    case "file": {
      // Files are most of a long conversation and few are ever unfolded, so the page's script highlights them then.
      const language = languageOf(extensionOf(block.path));
      const html = long.markUp(block.text, block.wasRead && LINE_NUMBER.test(block.text) ? numbered : exact);
      return box("", html, language ? ` data-language="${language}"` : "");
    }
    case "prose":
      return block.text.length > MAX_PROSE ? plain(block.text, long) : prose(block.text);
    case "note":
      return `<p class="note">${block.text}</p>`;
    case "image":
      return attachment(block.url);
    case "checklist":
      return `<ul class="checklist">${block.tasks.map((task) => taskOf(task, long)).join("")}</ul>`;
    case "fields":
      return fieldsOf(block.fields, long);
    default:
      return plain(block.text, long);
  }
}
