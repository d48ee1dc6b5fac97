/** Values that are given a secret-sounding name: in env files, YAML, TOML, JSON, XML, code, flags, headers and URLs. */
import type { Finding } from "../finding.js";
import { findInValue } from "./credentials.js";
import type { SecretName } from "./names.js";
import { matchAt, nextSite, type Site } from "./sites.js";
import { unquotedValue } from "./unquoted.js";
import { SAMPLE } from "./values.js";

const OPENING = /[bfru]?("""|'''|\\{0,3}["'`])/y;
const NEXT_ELEMENT = /\\{0,3}["'`],\s{0,40}/y;

function quotedValue(text: string, opening: RegExpExecArray): [start: number, end: number] {
  const quote = opening[1] ?? "";
  const start = opening.index + opening[0].length;
  for (let at = start; at < text.length; at++) {
    if (text.startsWith(quote, at) || (text[at] === "\n" && !/^("""|''')$/.test(quote))) return [start, at];
    if (text[at] === "\\") at++;
  }
  return [start, text.length];
}

/** In `ask("New password: ")`, the quote after the name opens nothing. */
function closesString(text: string, opening: RegExpExecArray, { before, between }: Site): boolean {
  const isInside = (before.slice(before.lastIndexOf("\n") + 1) + between).split(opening[1] ?? "").length % 2 === 0;
  return isInside && /^(?:[\s),;+.]|$)/.test(text.charAt(opening.index + opening[0].length));
}

/** The looser the link, the clearer the name or the value has to be. */
function certaintyAt({ name, secret, before, link, between }: Site, isQuoted: boolean): SecretName | undefined {
  if (link === "operator" || link === "pair" || link === "element" || link === "code") return secret;
  if (link === "next-line" && isQuoted && between.includes("=")) return secret;
  if (name.startsWith("--") && (link === "space" || link === "argument")) return secret;
  if (
    link === "space" &&
    (/(?:ENV|setx|login \S+) $|config(?:ure)? set \S*$/.test(before) || (isQuoted && name === "PASSWORD"))
  )
    return secret;
  if (secret.certainty === "maybe" || secret.kind === "cookie") return undefined;
  if (link === "words" && secret.kind === "password" && isQuoted) return secret;
  const isLoosest = link === "space" && !isQuoted && secret.certainty !== "sure";
  return { ...secret, certainty: isLoosest ? "maybe" : "likely" };
}

/** Returns where to go on looking. */
function findAtSite(text: string, site: Site, found: Finding[]): number {
  let opening = matchAt(OPENING, text, site.at);
  const secret = certaintyAt(site, opening !== null);
  if (!secret || (opening && closesString(text, opening, site))) return site.at;
  const count = found.length;
  if (!opening) {
    const [start, end] = unquotedValue(text, { ...site, secret }) ?? [site.at, site.at];
    if (end > start) findInValue(secret, text.slice(start, end), start, found);
    // A long value that was no secret is not searched again from each name inside it.
    return found.length > count || end - start > SAMPLE ? end : site.at;
  }
  let next = site.at;
  while (opening) {
    const [start, end] = quotedValue(text, opening);
    // On a line of its own, a quoted text before a colon is the next key.
    if (site.link === "next-line" && text[end + 1] === ":") break;
    findInValue(secret, text.slice(start, end), start, found);
    if (found.length > count) next = end;
    const comma: RegExpExecArray | false | null =
      /\[\s*$/.test(site.between) && next === end && matchAt(NEXT_ELEMENT, text, end);
    opening = comma ? matchAt(OPENING, text, end + comma[0].length) : null;
  }
  return next;
}

export function findAssignments(text: string, found: Finding[]): void {
  for (let site = nextSite(text, 0); site; ) site = nextSite(text, findAtSite(text, site, found));
}
