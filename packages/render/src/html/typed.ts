/** What a person typed, character for character. Code is set apart, with its backticks, and addresses are links. */
import { withoutControls } from "../controls.js";
import { addressAt } from "../prose/spans.js";
import { type Piece, piecesOf } from "../prose/typed.js";
import { anchor, directionOf, hasRightToLeft, highlighted } from "./blocks.js";
import { text, withReturns } from "./escape.js";

function withLinks(content: string): string {
  let [html, done] = ["", 0];
  for (const { index } of content.includes("://") ? content.matchAll(/https?:\/\//g) : []) {
    const url = index < done ? undefined : addressAt(content, index);
    if (!url) continue;
    html += `${text(content.slice(done, index))}${anchor(url)}${text(url)}</a>`;
    done = index + url.length;
  }
  return html + text(content.slice(done));
}

function pieceOf(piece: Piece): string {
  if (piece.type === "text") return withLinks(piece.text);
  const [open, close] = [piece.open, piece.close].map((ticks) => `<span class="ticks">${text(ticks)}</span>`);
  if (piece.type === "code") return `<span class="quoted">${open}<code>${text(piece.text)}</code>${close}</span>`;
  const code = highlighted(piece.text, /[\w+#]+/.exec(piece.open)?.[0] ?? "");
  return `<span class="fenced" tabindex="0">${open}<code>${code}</code>${close}</span>`;
}

export function typed(given: string): string {
  const source = withoutControls(given);
  const html = withReturns(piecesOf(source).map(pieceOf).join(""));
  return `<div class="prose typed"${hasRightToLeft(source) ? directionOf(source) : ""}>${html}</div>`;
}
