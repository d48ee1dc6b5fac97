import { withoutControls } from "../controls.js";
import { MASK } from "../prose/spans.js";

const MASKS = new RegExp(MASK, "g");
const MARKUP_OR_CONTROL = /[^?-~ -%'-;=\t\n\r\x80-\uffff]/;
/** Up to this length, one search of a text is faster than several. */
const SHORT = 64;

/** For a place that holds no elements, such as the title. */
export function escaped(raw: string): string {
  if (raw.length < SHORT && !MARKUP_OR_CONTROL.test(raw)) return raw;
  return withoutControls(raw).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

export function attribute(raw: string): string {
  return escaped(raw).replaceAll('"', "&quot;");
}

/** A browser reads a carriage return as a line feed, unless it is spelled out. */
export const withReturns = (html: string): string => (html.includes("\r") ? html.replaceAll("\r", "&#13;") : html);

/** Any text of the conversation, with its redaction masks marked. */
export function text(raw: string): string {
  const html = escaped(raw);
  return html.includes("[REDACTED ") ? html.replace(MASKS, '<span class="mask">$&</span>') : html;
}
