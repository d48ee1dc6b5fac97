import { withoutControls } from "../controls.js";
import { MASK } from "./syntax.js";

const MASKS = new RegExp(MASK, "g");

/** For a place that holds no elements, such as the title. */
export function escaped(raw: string): string {
  const clean = withoutControls(raw);
  return /[&<>]/.test(clean) ? clean.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;") : clean;
}

export function attribute(raw: string): string {
  return escaped(raw).replaceAll('"', "&quot;");
}

/** Any text of the conversation, with its redaction masks marked. */
export function text(raw: string): string {
  const html = escaped(raw);
  return html.includes("[REDACTED:") ? html.replace(MASKS, '<span class="mask">$&</span>') : html;
}
