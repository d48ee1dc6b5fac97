/** Formulas as MathML. The library is large, so it is loaded only once a chunk of the page turns out to hold one. */
import type { Formula } from "../prose/spans.js";
import { text } from "./escape.js";

/** Markup holds no control character, so this can stand only where it was put. */
const MARK = "\x02";

export const formulaStandIn = (formula: Formula): string => MARK + JSON.stringify(formula) + MARK;

export const hasFormula = (html: string): boolean => html.includes(MARK);

/** Replaces each stand-in. What the library cannot read stays as it was written. */
export async function typeset(html: string): Promise<string> {
  const { default: temml } = await import("temml");
  function mathOf({ source, tex, isDisplay }: Formula): string {
    const asWritten = `<span class="tex">${text(source)}</span>`;
    // These give an element an id or an address, or take text off the page.
    if (/\\(?:label|ref|eqref|[hv]?phantom|[gex]?def|let|(?:re)?newcommand)\b/.test(tex)) return asWritten;
    try {
      const math = temml.renderToString(tex, { displayMode: isDisplay, annotate: true, throwOnError: true });
      // The policy forbids the attribute. The page's script sets the rules and the padding that arrays need.
      const allowed = math.replaceAll(' style="', ' data-style="');
      return isDisplay ? `<span class="formula" tabindex="0">${allowed}</span>` : allowed;
    } catch {
      return asWritten;
    }
  }
  return html
    .split(MARK)
    .map((piece, at) => (at % 2 === 1 ? mathOf(JSON.parse(piece) as Formula) : piece))
    .join("");
}
