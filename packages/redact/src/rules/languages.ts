/** Secrets that are named in other languages than English. */
import type { Finding } from "../finding.js";
import { Cue } from "./cues.js";
import { FOREIGN_PASSWORD_CUE, KEY, PASSWORD } from "./foreign-words.js";
import { isSecretValue } from "./values.js";

/** An English name counts here only before a link that English does not have. */
const NAME = new RegExp(
  `(${PASSWORD}|password(?= ?[：是为は]| [èé] | ist ))|${KEY}|(?:token|key|secret)(?= ?[：是为は])`,
  "gi",
);
const OTHER_NAME_CUE = new Cue(`${KEY}|password (?:[èé]|ist) |(?:password|token|key|secret) ?[：是为は]`);
const IS = "ist|lautet|es|est|é|è|is|är|er|on|to|je|là|adalah|это|هي|—|-";
/** A few words may say what the secret is for: "das Passwort für den Server lautet". */
const LINK = new RegExp(
  String.raw`(?:(\\?["']?\**\s?[:=：]\**)|(?: [\p{L}'.-]{1,20}){0,4}?(?: (?:${IS})(?= |:):?| ?:)|\s?(?:[设改]置?)?[是为為はが는은][:：]?|(?= )) {0,8}` +
    String.raw`(?:\\?["'\x60“„«「](?<quoted>[^"'\x60“”»」\\\n]{1,200})|(?<bare>[!-~]{1,200}))`,
  "duy",
);

export function findInOtherLanguages(text: string, found: Finding[]): void {
  if (!FOREIGN_PASSWORD_CUE.isIn(text) && !OTHER_NAME_CUE.isIn(text)) return;
  NAME.lastIndex = 0;
  for (let name = NAME.exec(text); name; name = NAME.exec(text)) {
    LINK.lastIndex = NAME.lastIndex;
    const link = LINK.exec(text);
    const [start] = link?.indices?.groups?.quoted ?? link?.indices?.groups?.bare ?? [];
    if (!link || start === undefined) continue;
    const value = link.groups?.quoted ?? link.groups?.bare?.replace(/[,;.)"'`]{1,4}$/, "") ?? "";
    const kind = name[1] ? "password" : "secret";
    // A plain word counts only if it is assigned, and is no start of a sentence or a call.
    const isAlone =
      link.groups?.quoted ||
      (/^\w+$/.test(value) && /^(?:\r?\n|$)/.test(text.slice(start + value.length, start + value.length + 2)));
    const certainty = kind === "password" && link[1] && isAlone ? "sure" : "likely";
    if (isSecretValue({ kind, certainty }, value) && (certainty === "sure" || /^[!-~]+$/.test(value)))
      found.push({ start, end: start + value.length, kind });
  }
}
