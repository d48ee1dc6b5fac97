/** Values that are given a secret-sounding name: in env files, YAML, TOML, JSON, XML, code, flags, headers and URLs. */
import type { Finding } from "../finding.js";
import { AUTH_SCHEME, findInValue } from "./credentials.js";
import { judgeName, NAME_HINT, type SecretName } from "./names.js";
import { hasLetterAndDigit, isSecretValue, looksRandom, SAMPLE } from "./values.js";

const QUOTE = String.raw`\\{0,3}["'\`]`;
/** What may stand between a name and its value. */
const LINKS = [
  // name: "…" on one line and value: "…" after it, as in Kubernetes and .NET
  String.raw`(?<pair>(?:${QUOTE})?,?\s{1,40}(?:${QUOTE})?value(?:${QUOTE})?[:=] ?)`,
  // name = …, "name": …, name: Type = …, **Name:** …, ["name"] => …
  String.raw`(?:${QUOTE}\]?|\*\*)?[ \t]{0,40}(?<operator>:[ \t]?&?[\w.[\]<>| ]{1,30}? = |={1,3}>?|:=|\?=|:(?!:))(?:\*\*(?= ))?[ \t]{0,40}`,
  // set("name", "…")
  `(?<argument>${QUOTE}, ?(?=${QUOTE}))`,
  "(?<element>>)",
  // "my password is …", --name …, ENV NAME …, PASSWORD '…'
  "(?<words> (?:is|was):? )",
  String.raw`(?<space> {1,4}(?=["'\`]|[^\s=:]{0,24}[\d_A-Z]|(?<=--[\w-]{1,40} )))`,
];
/** It starts at the hint, since that is far quicker to look for than the start of a name. */
const SITE = new RegExp(String.raw`(?<tail>(?:${NAME_HINT})[\w.-]{0,40})(?:${LINKS.join("|")})`, "gi");

const OPENING = /[bfru]?("""|'''|\\{0,3}["'`])/y;
/** Up to white space, an escaped line break or quote, or a quote that closes the string around it. */
const WORD = /(?:[^\s"'`\\]|\\(?![nr"'\\])|["'`](?=[A-Za-z0-9]))+/y;
const REST_OF_LINE = /(?:[^\r\n"'`\\]|\\(?![nr"'\\]))*/y;
const INDENTED_BLOCK = /[|>][-+]?\r?\n([ \t]+)(\S.*(?:\r?\n\1.*){0,200})/dy;

interface Site {
  name: string;
  secret: SecretName;
  /** A few characters before the name. */
  before: string;
  link: Record<string, string | undefined>;
  /** Where the value begins. */
  at: number;
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function quotedValue(text: string, opening: RegExpExecArray): [start: number, end: number] {
  const quote = opening[1] ?? "";
  const start = opening.index + opening[0].length;
  for (let at = start; at < text.length; at++) {
    if (text.startsWith(quote, at) || (text[at] === "\n" && !/^("""|''')$/.test(quote))) return [start, at];
    if (text[at] === "\\") at++;
  }
  return [start, text.length];
}

/** Whether an unquoted word is code: a call, a member, a variable or a type. */
function isCode(word: string, after: string, { name, before, link }: Site): boolean {
  if (
    /^[([{=]|^[&*!]+[A-Za-z_.]+$|^[A-Za-z_$][\w$.?]*(?:[([<]|::|->)/.test(word) &&
    !looksRandom(word.split(/[([<]/)[0] ?? "")
  ) {
    return !/^[\w$.]*[([<{][^()[\]{}<>]*[!@#%^&][^()[\]{}<>]*$/.test(word);
  }
  if (/^[A-Za-z_$][\w$]*(?:[?!]?\.[A-Za-z_$][\w$]*)+!?$/.test(word))
    return !hasLetterAndDigit(word) || /^(?:self|this|process|os|config|req|env)\./.test(word);
  if (!/^[A-Za-z_]+$/.test(word) || looksRandom(word)) return false;
  // A bare word. Env files, flags, URLs and connection strings have no variables without a sigil.
  if (link.operator === "=" && (name === name.toUpperCase() || /[-?&;]$/.test(before)) && !/ $/.test(link.text ?? ""))
    return false;
  const isVariableName = /_|[a-z][A-Z]/.test(word) && (judgeName(word) !== undefined || link.operator !== ":");
  const isInStatement =
    /^ *(?:[,;)}|?=]|\|\||or |if )/.test(after) ||
    /(?:(?:const|let|var|self\.|this\.|[(,{]) ?)$/.test(before + name.replace(/\w+$/, ""));
  return (
    isVariableName || isInStatement || word === name || /^(?:[A-Z][a-z]+)+(?:Str|String|Type|Key|Token)$/.test(word)
  );
}

/** Ends a word where the syntax around it does. */
function trimWord(word: string, { before, link }: Site): string {
  if (link.element) return word.split("<")[0] ?? "";
  if (/[?&]$|&amp;$/.test(before)) return word.split(/[&#<>)]/)[0] ?? "";
  const cut = word.split(before.endsWith(";") ? ";" : /&&|[;&](?=[\w ]{1,30}=)/)[0] ?? "";
  let end = cut.length;
  while (end > 0 && (link.words ? ",;.)" : ",;)}]").includes(cut[end - 1] ?? "")) end--;
  return cut.slice(0, end);
}

function unquotedValue(text: string, site: Site): [start: number, end: number] | undefined {
  const { at, secret, before, link, name } = site;
  const block = link.operator === ":" ? matchAt(INDENTED_BLOCK, text, at)?.indices?.[2] : undefined;
  if (block) return block;
  const ahead = text.slice(at, at + SAMPLE);
  if (secret.kind === "cookie" && /^[^\s=;(]+=[^\s=>]/.test(ahead))
    return [at, at + (matchAt(REST_OF_LINE, text, at)?.[0].length ?? 0)];

  const scheme = secret.kind === "password" ? 0 : (matchAt(AUTH_SCHEME, ahead, 0)?.[0].length ?? 0);
  const sample = trimWord(matchAt(WORD, ahead, scheme)?.[0] ?? "", site);
  const after = ahead.slice(scheme + sample.length);
  if (!isSecretValue(secret, sample) || (scheme === 0 && isCode(sample, after, site))) return undefined;
  if (link.element && !after.startsWith("</") && after !== "") return undefined;
  if (link.space && sample.startsWith("-")) return undefined;

  // In YAML and env files, a plain value runs to the end of its line.
  const isOwnLine = /(?:^|\n|\d\|)[ \t-]*$/.test(before);
  if (scheme === 0 && /^[A-Za-z]+$/.test(sample) && /^ +[A-Za-z]/.test(after) && link.operator === ":") {
    const phrase = matchAt(REST_OF_LINE, ahead, 0)?.[0].split(" #")[0]?.trimEnd() ?? "";
    return isOwnLine && !/^[A-Z][a-z]/.test(name) ? [at, at + phrase.length] : undefined;
  }
  return [at, at + scheme + trimWord(matchAt(WORD, text, at + scheme)?.[0] ?? "", site).length];
}

/** Without an operator there is less to go on, so the name or the value has to be clearer. */
function certaintyAt({ name, secret, before, link }: Site, isQuoted: boolean): SecretName | undefined {
  if (link.operator || link.pair || link.element) return secret;
  const isFlag = name.startsWith("--");
  if (link.space && (isFlag || /ENV $|login \S+ $/.test(before) || (isQuoted && name === "PASSWORD"))) return secret;
  if (link.argument && isFlag) return secret;
  if (secret.certainty === "maybe" || secret.kind === "cookie") return undefined;
  if (link.words && secret.kind === "password" && isQuoted) return secret;
  return { ...secret, certainty: link.space && !isQuoted && secret.kind !== "password" ? "maybe" : "likely" };
}

function siteOf(text: string, match: RegExpExecArray): Site | undefined {
  const { tail = "", ...link } = match.groups ?? {};
  const end = match.index + tail.length;
  let start = match.index;
  while (start > match.index - 60 && /[\w.-]/.test(text[start - 1] ?? "") && text[start - 2] !== "\\") start--;
  const name = text.slice(start, end);
  const secret = judgeName(name.slice(name.lastIndexOf(".", name.length - 6) + 1)) ?? judgeName(name);
  if (!secret) return undefined;
  const at = match.index + match[0].length;
  return {
    name,
    secret,
    before: text.slice(Math.max(0, start - 40), start),
    link: { ...link, text: text.slice(end, at) },
    at,
  };
}

/** In `ask("New password: ")`, the quote after the name opens nothing. */
function closesString(text: string, opening: RegExpExecArray, { before, link }: Site): boolean {
  const quote = opening[1] ?? "";
  const isInside = (before.slice(before.lastIndexOf("\n") + 1) + link.text).split(quote).length % 2 === 0;
  return isInside && /^(?:[\s),;+.]|$)/.test(text.charAt(opening.index + opening[0].length));
}

export function findAssignments(text: string, found: Finding[]): void {
  for (let from = 0; ; ) {
    const match = matchAt(SITE, text, from);
    if (!match) return;
    from = match.index + 3;
    const site = siteOf(text, match);
    if (!site) continue;
    from = site.at;
    const opening = matchAt(OPENING, text, site.at);
    const secret = certaintyAt(site, opening !== null);
    if (!secret || (opening && closesString(text, opening, site))) continue;
    const range = opening ? quotedValue(text, opening) : unquotedValue(text, { ...site, secret });
    if (!range) continue;
    const count = found.length;
    findInValue(secret, text.slice(...range), range[0], found);
    // A long value that was no secret is not searched again from each name inside it.
    if (found.length > count || (!opening && range[1] - range[0] > SAMPLE)) from = range[1];
  }
}
