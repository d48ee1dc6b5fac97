/** Rewrites the strings inside a JSON text, and leaves every other character of it as it is. */
import { judgeName } from "./rules/names.js";

/** Gets a decoded string or a number, and the name that it is given, if any. */
export type Rewrite = (value: string, name: string | undefined) => string;

const BETWEEN = /^(?:[\s,:[\]{}]|-?\d[\d.eE+-]*(?![\d.eE+-])|true|false|null)*$/;
const NUMBER_VALUE = /^(\s*:\s*)(-?\d[\d.]*)(?=\s*[,}])/;
/** The first of a pair such as `["X-Api-Key", "…"]`. */
const HEADER = /^(?:(?:[A-Z][a-z]*|x|API)(?:-[A-Za-z]+)+|[Aa]uthorization|Cookie)$/;
const LONGEST_GAP = 100_000;

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let slashes = 0;
    while (text.charCodeAt(at - slashes - 1) === 92) slashes++;
    if (slashes % 2 === 0) return at;
  }
  return -1;
}

/** The text in pieces: gap, string, gap, …, gap. Undefined if it is not made of JSON's tokens. */
function split(text: string): { gaps: string[]; literals: string[]; values: string[] } | undefined {
  const [gaps, literals, values]: [string[], string[], string[]] = [[], [], []];
  for (let at = 0; ; ) {
    const opening = text.indexOf('"', at);
    const gap = text.slice(at, opening < 0 ? undefined : opening);
    if (gap.length > LONGEST_GAP ? /[^\s\d,:[\]{}.a-z+-]/.test(gap) : !BETWEEN.test(gap)) return undefined;
    gaps.push(gap);
    if (opening < 0) return literals.length > 0 ? { gaps, literals, values } : undefined;
    at = closingQuote(text, opening) + 1;
    const literal = text.slice(opening, Math.max(at, opening));
    try {
      values.push(JSON.parse(literal) as string);
    } catch {
      return undefined;
    }
    literals.push(literal);
  }
}

/** Undefined if the text is no JSON. */
export function rewriteJson(text: string, rewrite: Rewrite, outerName?: string): string | undefined {
  const pieces = /^\s*[[{]/.test(text) ? split(text) : undefined;
  if (!pieces) return undefined;
  const { gaps, literals, values } = pieces;
  let key = text.trimStart().startsWith("[") ? outerName : undefined;
  /** What names a member called `value`: the object's own key, or a `name` or `key` member beside it. */
  let label: string | undefined;
  let isChanged = false;
  for (const [at, value] of values.entries()) {
    const [before = "", after = ""] = [gaps[at], gaps[at + 1]];
    const isKey = /^\s*:/.test(after);
    // The elements of a list share its name, up to its end.
    if (/[\]}]/.test(before)) key = label = undefined;
    const previous = values[at - 1];
    const flag = previous?.startsWith("--") && !previous.includes("=") && before.trim() === "," ? previous : undefined;
    const isPair = after.includes("]") && gaps[at - 1]?.includes("[") && before.trim() === ",";
    const header = isPair && HEADER.test(previous ?? "") && judgeName(previous ?? "") ? previous : undefined;
    const name = isKey ? undefined : (flag ?? header ?? (/value$|^default$/i.test(key ?? "") ? (label ?? key) : key));
    if (isKey) key = value;
    if (isKey ? after.includes("{") : /^(?:parameter)?(?:name|key)$/i.test(key ?? "")) label = value;

    const rewritten = rewrite(value, name);
    if (rewritten !== value) literals[at] = JSON.stringify(rewritten);
    const [whole = "", colon, number] = (isKey && NUMBER_VALUE.exec(after)) || [];
    const masked = number && rewrite(number, key);
    if (masked !== number) gaps[at + 1] = colon + JSON.stringify(masked) + after.slice(whole.length);
    isChanged ||= rewritten !== value || masked !== number;
  }
  return isChanged ? gaps.map((gap, at) => gap + (literals[at] ?? "")).join("") : text;
}
