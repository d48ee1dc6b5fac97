/** Stands for a line that was longer than the limit. Its text is dropped as it arrives. */
export const OVERLONG = Symbol("overlong line");

/** Splits text at line feeds only. Node's readline also splits at U+2028, which may stand inside a JSON string. */
export async function* splitLines(
  chunks: AsyncIterable<string>,
  limit: number,
): AsyncGenerator<string | typeof OVERLONG> {
  let line: string | typeof OVERLONG = "";
  for await (const chunk of chunks) {
    for (let from = 0; ; ) {
      const end = chunk.indexOf("\n", from);
      const piece = chunk.slice(from, end < 0 ? undefined : end);
      line = line === OVERLONG || line.length + piece.length > limit ? OVERLONG : line + piece;
      if (end < 0) break;
      yield line;
      line = "";
      from = end + 1;
    }
  }
  if (line !== "") yield line;
}
