import { withoutControls } from "../controls.js";
import { MASK } from "../prose/spans.js";

const MASKS = new RegExp(MASK, "g");
/** All but control characters and `&<>`. Skipping over these is faster than searching for the others. */
const HARMLESS = /[?-~ -%'-;=\t\n\r\x80-\uffff]*/y;

/** For a place that holds no elements, such as the title. */
export function escaped(raw: string): string {
  HARMLESS.lastIndex = 0;
  HARMLESS.test(raw);
  if (HARMLESS.lastIndex === raw.length) return raw;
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
