/** What Claude Code and Codex leave in a log in the place of a large output. */
const MARKS = [
  /^<persisted-output>\n/,
  /^Error: result \(.*\) exceeds maximum allowed tokens/,
  /…\d+ (?:chars|tokens) truncated…/,
];

export const isPreview = (output: string): boolean => MARKS.some((mark) => mark.test(output));
