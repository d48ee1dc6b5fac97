import { text } from "./escape.js";

// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with ESC
const COLOUR_CODE = /\x1b\[([\d;]*)m/;

/** Colours are numbered from 0 to 7, as a terminal does: bit 0 is red, bit 1 green and bit 2 blue. */
interface Pen {
  ink?: number;
  paper?: number;
  bold?: boolean;
  dim?: boolean;
  italic?: boolean;
  underline?: boolean;
}

const SWITCHES: Record<number, Pen> = {
  1: { bold: true },
  2: { dim: true },
  3: { italic: true },
  4: { underline: true },
  22: { bold: false, dim: false },
  23: { italic: false },
  24: { underline: false },
  39: { ink: undefined },
  49: { paper: undefined },
};

/** The policy forbids inline styles, so any colour becomes the nearest of the eight that have a class. */
function nearest(channels: number[]): number {
  const threshold = Math.max(...channels) * 0.6;
  return channels.reduce((colour, channel, bit) => (channel > threshold ? colour | (1 << bit) : colour), 0);
}

function indexed(index: number): number {
  if (index < 16) return index % 8;
  if (index > 231) return index > 243 ? 7 : 0;
  return nearest([36, 6, 1].map((step) => Math.floor((index - 16) / step) % 6));
}

function penAfter(given: Pen, parameters: string): Pen {
  let pen = { ...given };
  const codes = parameters.split(";").map(Number).reverse();
  const take = (): number => codes.pop() ?? 0;
  while (codes.length > 0) {
    const code = take();
    const [group, digit] = [Math.floor(code / 10), code % 10];
    const target = group === 3 || group === 9 ? "ink" : "paper";
    if (code === 0) pen = {};
    else if (code === 38 || code === 48)
      pen[target] = take() === 5 ? indexed(take()) : nearest([take(), take(), take()]);
    else if ([3, 4, 9, 10].includes(group) && digit < 8) pen[target] = digit;
    else Object.assign(pen, SWITCHES[code]);
  }
  return pen;
}

function classesOf(pen: Pen): string {
  return Object.entries(pen)
    .flatMap(([name, value]) => (typeof value === "number" ? name + value : value ? name : []))
    .join(" ");
}

/** Marks up the slices of one output, in order. A colour carries over from each to the next. */
export function painter(): (slice: string) => string {
  let pen: Pen = {};
  return (slice) => {
    let html = "";
    for (const [at, piece] of slice.split(COLOUR_CODE).entries()) {
      if (at % 2 === 1) pen = penAfter(pen, piece);
      else if (piece) {
        const classes = classesOf(pen);
        html += classes ? `<span class="${classes}">${text(piece)}</span>` : text(piece);
      }
    }
    return html;
  };
}
