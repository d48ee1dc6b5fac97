/** A text as the rules should see it. */

const IMAGE = /data:image\/[a-z]+;base64,[A-Za-z0-9+/]+=*/g;
export const isBareImage = (text: string): boolean =>
  /^(?:iVBORw0KGgo|\/9j\/|R0lGOD|UklGR)/.test(text) && !/[^A-Za-z0-9+/=]/.test(text);
const TERMINAL_CODES =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: terminal codes begin with ESC
  /(?:\x1b|\\u001b)(?:\[[0-?]*[ -/]*[@-~]|\](?:(?<=\x1b\])[^\x07\x1b\n]*|[^\x07\x1b\n]{0,2000})(?:\x07|\x1b\\)|[()][0-9A-Z]|[=>78M])/g;

export function withoutCodes(text: string): string {
  return text.includes("\x1b") || text.includes("\\u001b") ? text.replace(TERMINAL_CODES, "") : text;
}

export const MASK = /\[REDACTED [\w-]{1,40} (\d{1,9})\]/g;

/** Stars out what must stay as it is: images, whose Base64 matches some shape sooner or later, and earlier masks. */
export function searchable(text: string): string {
  const stars = (found: string): string => "*".repeat(found.length);
  const plain = text.includes(":image/") ? text.replace(IMAGE, stars) : text;
  return text.includes("[REDACTED ") ? plain.replace(MASK, stars) : plain;
}
