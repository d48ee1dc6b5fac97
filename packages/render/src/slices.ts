/** V8 takes new memory from the system for each string that is much longer. */
export const SLICE_LENGTH = 32 * 1024;

/** More than a colour code or a redaction mask takes. */
const REACH = 256;

/** Where a slice can end without parting a character, a terminal code or a mask: after a line, if it has one. */
function endOf(slice: string): number {
  const line = slice.lastIndexOf("\n") + 1;
  if (line > 0) return line;
  const tail = slice.slice(-REACH);
  const start = tail.includes("\x1b") ? tail.lastIndexOf("\x1b") : tail.search(/\[[^[]*$|[\ud800-\udbff]$/);
  return start < 0 ? slice.length : slice.length - tail.length + start;
}

export function* slicesOf(text: string): Generator<string> {
  let from = 0;
  while (text.length - from > 2 * SLICE_LENGTH) {
    const end = from + endOf(text.slice(from, from + 2 * SLICE_LENGTH));
    yield text.slice(from, end);
    from = end;
  }
  yield text.slice(from);
}
