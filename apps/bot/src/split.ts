const FENCE = "```";

/** Cuts a long text at paragraphs, lines or words. A code block that is cut is closed, and opened again. */
export function splitMessage(text: string, limit: number): string[] {
  const pieces: string[] = [];
  const room = limit - 2 * (FENCE.length + 1);
  let opening = "";
  let at = 0;
  while (opening.length + text.length - at > limit) {
    const window = text.slice(at, at + room);
    const gap = ["\n\n", "\n", " "]
      .map((separator) => window.lastIndexOf(separator) + separator.length)
      .find((end) => end > room / 2);
    const piece = opening + window.slice(0, gap ?? (/[\ud800-\udbff]$/.test(window) ? room - 1 : room));
    at += piece.length - opening.length;
    const isInCode = (piece.match(/^ *```/gm)?.length ?? 0) % 2 === 1;
    pieces.push(isInCode ? `${piece.replace(/\n$/, "")}\n${FENCE}` : piece);
    opening = isInCode ? `${FENCE}\n` : "";
  }
  return [...pieces, opening + text.slice(at)].filter((piece) => piece.trim() !== "");
}
