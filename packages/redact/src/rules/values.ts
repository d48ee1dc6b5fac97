/** What a value looks like: a credential, or something that only stands where one might. */
import type { SecretName } from "./names.js";

/** Enough to judge by. Looking further would make a long line of assignments quadratic. */
export const SAMPLE = 200;

const UUID_OR_HASH = /^(?:[a-z0-9]+[-:])?[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12,}$/i;
const NOT_A_SECRET = [
  // References: $NAME, ${NAME}, $(cmd), %NAME%, {{ name }}, {name}, %s, <name>, op://vault/item
  /^\\?\$(?:[A-Z_][A-Z0-9_]*$|[a-z_]+$|[a-z]+[A-Z][A-Za-z]*$|\d$|[{(]|env:)|^%(?:\w+%$|\(?\w*\)?s(?:\W%s)*$)|^#?\{(?:\{|[\w.[\]"'()]+\}$)|^<[^>]*>$|^<[A-Za-z_-]*$|^<%/,
  /^(?:[a-z][a-z0-9+]*:\/\/|env[:.]|os\.environ|process\.env|arn:)/,
  /^[A-Z]+(?:_[A-Z]+)*_(?:KEY|TOKEN|SECRET|PASSWORD|PASS|HERE)$/,
  // Stand-ins, and our own masks
  /^(?:[\w-]{0,12}[-_])?(?:[*•.…#_-]+|x{3,}|X{3,})$|^\[?REDACTED|^(?:your|insert|enter)[-_ ]/i,
  /^(?:true|false|null|nil|none|undefined|yes|no|on|off|required|optional|include|omit|same-origin|n\/a|todo|await|async|new|options?|flag|[01])$/i,
  /^(?:str|string|number|int|integer|bool|boolean|bytes|text|any|unknown|object|void|varchar|char)$/i,
  // Versions and port mappings
  /^[\^~v]?\d+\.\d+\.\d+(?:[-+][\w.]+)?$|^\d+:\d+$/,
  // Public keys
  /^(?:ssh-(?:rsa|ed25519|dss)|ecdsa-sha2|-----BEGIN|pk_(?:live|test)_|age1[a-z0-9]{58})/,
];
const PROSE = /(?:^| )(?:the|an?|to|of|is|are|be|must|for|your|if|or|and|not|with|in|that|this|was|has|please)(?: |$)/i;

export const hasLetterAndDigit = (value: string): boolean => /\d/.test(value) && /[a-z]/i.test(value);

/** Random text switches between capitals, small letters and digits far more often than names do. */
export function looksRandom(value: string): boolean {
  const switches = value.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d|[A-Z][a-z])|\d(?=[A-Za-z])/g)?.length ?? 0;
  return value.length >= 16 && !/\s/.test(value) && switches >= value.length / 5;
}

/** What names and code seldom have. */
const ODDITIES = [
  // A capital that starts no word
  /[a-z](?!API|UR[IL]|JWT|HTTP|SSL|TLS|RSA|I[Ddns]|To|O[fnr]|By|A[st])[A-Z](?![a-z]{2})/,
  /(?<![A-Z])[A-Z]{2}(?=[a-z])(?![a-z]{3})/,
  // Digits among letters, other than a size
  /[A-Za-z]\d+(?<!16|32|64|128|256|512)(?=[A-Za-z])|(?<!\w)\d+[A-Za-z]/,
  // A symbol or a bracket where no syntax has one
  /.[!@#%^](?=.)|[)\]}][\w$]|[-+=&<>?:;,][)}]|[({[][)\]}](?<!\(\)|\[\]|\{\})/,
];
const ODDITY = new RegExp(ODDITIES.map(({ source }) => source).join("|"), "g");

const odditiesIn = (value: string): number => value.match(ODDITY)?.length ?? 0;

/** As a password manager makes them. Such a word may hold brackets and dots, and is no code for that. */
export function looksGenerated(value: string): boolean {
  const hasBothCases = /[a-z]/.test(value) && /[A-Z]/.test(value);
  const isSyntax = /[\s"']|\($|^\/\*|^\w+\.\w+[,;]|0x[\da-f]{2}/.test(value);
  return value.length >= 8 && hasBothCases && !isSyntax && odditiesIn(value) >= Math.max(2, value.length / 12);
}

/** Two words or more, joined as in a name. */
export function isMadeOfWords(value: string): boolean {
  return /^[A-Za-z_]+\d?$/.test(value) && /[a-z][_A-Z][a-z]/.test(value) && odditiesIn(value) === 0;
}

function isPath(value: string): boolean {
  return (
    /^(?:~|\.{0,2})\/[\w.@/ -]*$|^[A-Za-z]:\\|^[\w./-]+\.(?:pem|key|json|ya?ml|txt|env|crt|p12)$/.test(value) &&
    (value.includes(".") || !looksRandom(value))
  );
}

export function isStandIn(value: string): boolean {
  return value.trim() === "" || NOT_A_SECRET.some((pattern) => pattern.test(value)) || isPath(value);
}

export function looksLikeCredential(value: string): boolean {
  return (
    looksRandom(value) ||
    looksGenerated(value) ||
    (!/\s/.test(value) && value.length >= 8 && hasLetterAndDigit(value)) ||
    /^[A-Za-z]{24,}$/.test(value)
  );
}

/** No name of a product or a model is like this. */
export function isUnlikeAName(value: string): boolean {
  return looksRandom(value) || looksGenerated(value) || /(?=[A-Za-z]{0,11}\d)[A-Za-z0-9]{12}/.test(value);
}

/** Whether a literal that is given this name is a secret. */
export function isSecretValue({ kind, certainty }: SecretName, literal: string): boolean {
  const value = literal.slice(0, SAMPLE);
  if (isStandIn(value)) return false;
  if (certainty === "maybe") return looksRandom(value) && value.length >= 20 && !UUID_OR_HASH.test(value);
  // A password may be short, and have no digit.
  const isOddWord = kind === "password" && /^(?![A-Z]?[a-z]+[A-Z]+$)[A-Za-z]{8,}$/.test(value) && odditiesIn(value) > 0;
  if (certainty === "likely") return looksLikeCredential(value) || isOddWord;
  // A label or a sentence about the secret, as in a form or a docstring.
  if (
    /^(?:Password|Secret|Token|API [Kk]ey):? ?$/.test(value) ||
    (value.includes(" ") && PROSE.test(value) && !/\d{2}/.test(value))
  )
    return false;
  return kind === "password" || kind === "secret" || !/^\d{1,7}$/.test(value);
}

const COMMON =
  /^(?:password|passw0rd|p@ssw0rd|changeme|postgres|localhost|admin|secret|qwerty|letmein|test(?:ing)?)\d{0,4}!?$/i;

export const isCommon = (value: string): boolean => COMMON.test(value);

/** Whether it can be masked wherever it stands, without taking ordinary words and numbers with it. */
export function isDistinctive(value: string): boolean {
  if (value.length < 8 || isCommon(value)) return false;
  return value.length >= 12 || !/^(?:[A-Z]?[a-z]+|[A-Z]+|\d{1,10})$/.test(value);
}
