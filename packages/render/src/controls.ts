// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters are this file's subject

const CONTROL = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f]/;
const CONTROLS = new RegExp(CONTROL, "g");

/** A terminal's colours and cursor moves (CSI), titles and links (OSC), and character sets. */
const TERMINAL_CODES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-Z]|[=>78M])/g;

/** Drops terminal codes, and shows any other control character as its symbol, such as ␀. */
export function withoutControls(text: string): string {
  if (!CONTROL.test(text)) return text;
  return text
    .replace(TERMINAL_CODES, "")
    .replace(CONTROLS, (control) => (control === "\x7f" ? "␡" : String.fromCharCode(0x2400 + control.charCodeAt(0))));
}
