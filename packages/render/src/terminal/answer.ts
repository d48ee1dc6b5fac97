/** The light formatting of an answer. It only adds colour and line breaks, so every character stays. */
import { linesOf, type Screen } from "./screen.js";

const FENCE = /^\s*(`{3,}|~{3,})(.*)$/;
const SPANS = /`[^`]+`|(?<![\w*/])\*\*(?![\s*/])[^*`]+(?<![\s/])\*\*(?![\w*])/g;
/** The marker of a list item or a quotation, with its indentation. */
const MARKER = /^ *(?:(?:[-*+>]|\d{1,9}[.)]) +)?/;

export function answerLines(text: string, screen: Screen): string[] {
  const { bold, cyan, dim } = screen.colours;
  let openFence: string | undefined;
  return linesOf(text.trimEnd()).flatMap((line) => {
    const [, fence, rest = ""] = FENCE.exec(line) ?? [];
    if (openFence) {
      if (!fence?.startsWith(openFence) || rest.trim()) return cyan(line);
      openFence = undefined;
      return dim(line);
    }
    if (fence && !rest.includes("`")) {
      openFence = fence;
      return dim(line);
    }
    if (/^#{1,6} /.test(line)) return screen.wrap(bold(line));
    // A wrapped table or indented code would lose its shape.
    const marker = MARKER.exec(line)?.[0] ?? "";
    if (/^\s*\|/.test(line) || /^(?: {4,}|\t)$/.test(marker || (line[0] ?? ""))) return line;
    const coloured = line.replace(SPANS, (span) => (span.startsWith("`") ? cyan(span) : bold(span)));
    return screen.wrap(coloured, " ".repeat(marker.length));
  });
}
