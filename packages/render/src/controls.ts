import { withoutTerminalCodes } from "@turnkeep/core/internal";

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are this file's subject
const CONTROL = /[\0-\x08\x0b\x0c\x0e-\x1f]/;
/** Inside the class, it would double the time of a search. */
const DELETE = "\x7f";
const CONTROLS = new RegExp(`${CONTROL.source}|${DELETE}`, "g");

/** Drops terminal codes, and shows any other control character as its symbol, such as ␀. */
export function withoutControls(text: string): string {
  if (!CONTROL.test(text) && !text.includes(DELETE)) return text;
  const symbolOf = (control: string): string =>
    control === DELETE ? "␡" : String.fromCharCode(0x2400 + control.charCodeAt(0));
  return withoutTerminalCodes(text).replace(CONTROLS, symbolOf);
}
