/** Markdown as HTML. Whatever Markdown would hide, drop or fetch stays on the page as text. */
import MarkdownIt, { type StateInline, type Token } from "markdown-it";
import { withoutControls } from "../controls.js";
import { isInlineImage } from "../images.js";
import { highlighted, image } from "./blocks.js";
import { diff } from "./diff.js";
import { attribute, text } from "./escape.js";
import { MASK } from "./syntax.js";

/** The parser drops what is nested deeper than this. */
const MAX_NESTING = 40;
/** A text with none of these is one plain paragraph, and needs no parser. */
const MARKUP = /[\n\r\\`*_~[<]|:\/\/|^(?:[\s>+-]|#+\s|\d+[.)])/;
const VERBATIM = new RegExp(`${MASK.source}|\\\\\\n`, "y");
const PASTED_DIFF = /^(?:diff --git |--- .*\n\+\+\+ |@@ -\d)/m;
const WEB_ADDRESS = /^(?:https?:\/\/|mailto:)/i;
const BARE_ADDRESS = /(https?:\/\/[^\s<>"'()[\]]*[\w/=#-])/;

// Without the rules for entities and line breaks, both stay as typed, and so does the indentation of pasted text.
const parser = new MarkdownIt({ maxNesting: MAX_NESTING }).disable(["reference", "entity", "newline"]);
parser.validateLink = (url) => (WEB_ADDRESS.test(url) && !MASK.test(url)) || isInlineImage(url);
parser.normalizeLink = (url) => url;
parser.normalizeLinkText = (url) => url;

// A mask before a parenthesis is no link, and a backslash at the end of a line most likely continues a command.
parser.inline.ruler.before("escape", "verbatim", (state: StateInline, silent: boolean): boolean => {
  VERBATIM.lastIndex = state.pos;
  const kept = VERBATIM.exec(state.src)?.[0];
  if (!kept || state.pos + kept.length > state.posMax) return false;
  if (!silent) state.pending += kept;
  state.pos += kept.length;
  return true;
});

const attributeOf = (token: Token, name: string): string => String(token.attrGet(name) ?? "");
const titleOf = (token: Token): string => attributeOf(token, "title") && ` "${attributeOf(token, "title")}"`;
const anchor = (url: string): string => `<a href="${attribute(url)}" rel="noreferrer">`;

function withLinks(content: string): string {
  if (!content.includes("://") || MASK.test(content)) return text(content);
  const pieces = content.split(BARE_ADDRESS);
  return pieces.map((piece, at) => (at % 2 === 1 ? `${anchor(piece)}${text(piece)}</a>` : text(piece))).join("");
}

function imageOf(token: Token): string {
  const url = attributeOf(token, "src");
  if (isInlineImage(url)) return image(url, token.content) + text(titleOf(token));
  return text(`![${token.content}](${url}${titleOf(token)})`);
}

function inline(tokens: Token[]): string {
  let html = "";
  let link: Token | undefined;
  for (const [at, token] of tokens.entries()) {
    if (token.type === "text") html += link ? text(token.content) : withLinks(token.content);
    else if (token.type === "code_inline") html += `<code>${text(token.content)}</code>`;
    else if (token.type === "image") html += imageOf(token);
    else if (token.type === "link_open") {
      link = token;
      const url = attributeOf(token, "href");
      html += anchor(url) + (tokens[at + 1]?.type === "link_close" ? text(url) : "");
    } else if (token.type === "link_close") {
      html += `</a>${link ? text(titleOf(link)) : ""}`;
      link = undefined;
    } else html += token.tag ? `<${token.nesting < 0 ? "/" : ""}${token.tag}>` : text(token.content);
  }
  return html;
}

function codeOf(content: string, label = ""): string {
  const name = /^[\w+#]*/.exec(label)?.[0] ?? "";
  const block = /^(?:diff|patch)$/.test(name) ? diff(content) : `<pre><code>${highlighted(content, name)}</code></pre>`;
  return `<figure>${label && `<figcaption>${text(label)}</figcaption>`}${block}</figure>`;
}

function tagOf(token: Token): string {
  // The page's title and the speakers have the first two levels.
  const tag = token.type.startsWith("heading") ? `h${Math.min(Number(token.tag[1]) + 2, 6)}` : token.tag;
  if (token.nesting < 0) return tag === "table" ? "</table></div>\n" : `</${tag}>\n`;
  if (tag === "table") return '<div class="table" tabindex="0"><table>';
  if (tag === "li" && token.info) return `<li value="${Number(token.info)}">`;
  const alignment = token.attrs && /right|center/.exec(attributeOf(token, "style"));
  return alignment ? `<${tag} class="${alignment[0]}">` : `<${tag}>`;
}

function cellCount(row: string): number {
  return row
    .replace(/^[\s>]*\|/, "")
    .trimEnd()
    .split(/(?<!\\)\|(?!$)/).length;
}

function blocks(tokens: Token[], source: string): string {
  let html = "";
  let lines: string[] | undefined;
  let isSkipping = false;
  for (const token of tokens) {
    if (token.type === "table_open" && token.map) {
      // The parser drops the cells that have no column, so such a table is shown as it was typed.
      lines ??= source.split(/\r\n?|\n/);
      const rows = lines.slice(...token.map);
      const columns = cellCount(rows[1] ?? "");
      isSkipping = rows.some((row) => cellCount(row) > columns);
      if (isSkipping) html += codeOf(rows.join("\n"));
    }
    if (isSkipping) isSkipping = token.type !== "table_close";
    else if (token.type === "inline") html += inline(token.children ?? []);
    else if (token.type === "fence" || token.type === "code_block") html += codeOf(token.content, token.info.trim());
    else html += tagOf(token);
  }
  return html;
}

export function prose(given: string): string {
  const source = withoutControls(given);
  if (source === "") return "";
  // As Markdown, the added and removed lines of a pasted diff would become the same bullets.
  const pasted = source.includes("@@ -") && !source.includes("```") ? PASTED_DIFF.exec(source) : null;
  if (pasted)
    return `${prose(source.slice(0, pasted.index))}<div class="prose">${codeOf(source.slice(pasted.index), "diff")}</div>`;
  const tokens = MARKUP.test(source) ? parser.parse(source, {}) : undefined;
  const isParsed = tokens?.every(({ level }) => level < MAX_NESTING - 1);
  return `<div class="prose">${tokens && isParsed ? blocks(tokens, source) : `<p>${text(source)}</p>`}</div>`;
}
