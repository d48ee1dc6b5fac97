/**
 * A small highlighter that runs both here and in the page. It reads a text once: a token that is never closed runs to
 * the end of its line or of the text, so no pattern fails after a long search and time is linear on any input.
 */
import { MASK } from "../prose/spans.js";
import { GRAMMARS, type Grammar } from "./languages.js";

export type TokenKind = "mask" | "comment" | "name" | "string" | "number" | "keyword";

/** The kinds of a scanner's groups. One more group follows, for words. */
const KINDS: TokenKind[] = ["mask", "comment", "name", "string", "number"];
const NUMBER = /\d\w*(?:\.\d\w*)?/;
const WORD = /[A-Za-z_$][\w$]*/;
const NEVER = /(?!)/;
const LITERALS = new Set("true false null nil undefined True False None NULL TRUE FALSE".split(" "));

const LANGUAGES = new Map(
  Object.entries(GRAMMARS).flatMap(([language, { aliases }]) =>
    [language, ...aliases.split(" ")].map((alias) => [alias, language] as const),
  ),
);

/** The language that a fence's label or a file's extension stands for. */
export function languageOf(name: string): string | undefined {
  return LANGUAGES.get(name.toLowerCase());
}

function compile({ comments, names = NEVER, strings, keywords = "", ignoreCase }: Grammar) {
  const either = (patterns: RegExp[]): string => patterns.map(({ source }) => source).join("|");
  const groups = [[MASK], comments, [names], strings, [NUMBER], [WORD]].map((patterns) => `(${either(patterns)})`);
  return {
    pattern: new RegExp(groups.join("|"), "gm"),
    keywords: new Set((ignoreCase ? `${keywords} ${keywords.toUpperCase()}` : keywords).split(/\s+/)),
  };
}

const scanners = new Map<string, ReturnType<typeof compile>>();

/** Reports the tokens of `source` in order. */
export function scan(
  source: string,
  language: string,
  emit: (kind: TokenKind, start: number, end: number) => void,
): void {
  const grammar = GRAMMARS[language];
  if (!grammar) return;
  const scanner = scanners.get(language) ?? compile(grammar);
  scanners.set(language, scanner);
  const { pattern, keywords } = scanner;
  for (let match = pattern.exec(source); match; match = pattern.exec(source)) {
    const word = match[KINDS.length + 1];
    let kind: TokenKind | undefined;
    if (word === undefined) kind = KINDS[match.indexOf(match[0], 1) - 1];
    else if (keywords.has(word)) kind = "keyword";
    else if (LITERALS.has(word)) kind = "number";
    else if (source[pattern.lastIndex] === "(") kind = "name";
    if (kind) emit(kind, match.index, pattern.lastIndex);
  }
}
