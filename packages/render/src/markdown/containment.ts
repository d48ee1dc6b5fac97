/**
 * A message is Markdown, and reads best left as it is. But some Markdown reaches beyond its message or hides text:
 * a tag, an open fence, a remote image, a link definition, an Obsidian comment. Escaping would change the text, so
 * such a message is put whole in a code block instead. When in doubt, this file says that a message is not contained.
 */

/** Text with none of these needs no closer look. */
const SUSPECT = /[<`~%$#]|!\[|\][(:]|@@/;

const FENCE = /^( {0,3})(`{3,}(?=[^`]*$)|~{3,})/;
const FENCE_IN_LIST_ITEM = /^[ \t]*(?:[-*+]|\d+[.)])[ \t][-*+\d.) \t]*(?:```|~~~)/;
const AUTOLINK = /<(?:https?:\/\/|mailto:)[^\s<>`]*>/g;
const REACHES_OUT = [
  /<[A-Za-z/!?]/,
  /!\[/,
  /%%/,
  // A link to anything but the web, a mail address or a path.
  /\]\(\s*<?(?!https?:|mailto:)[^\s()/#?]*[:&\\]/i,
  /\]\(\s*$/,
  // A link definition is invisible, and applies to the whole file.
  /^[-*+>\d.) \t]*\[[^\]]*\]:/,
  /^[^[\]]*\]:/,
  // A pasted diff, whose added and removed lines would become the same bullets.
  /^@@ -\d/,
  // A heading that would pass for the next turn.
  /^[ \t]*#+[ \t]+(?:User|Assistant|Tool|Notice)(?:[ \t]*$|:| [·—-])/,
];

const indentOf = (line: string): number => line.search(/[^ ]|$/);

/** The lines outside fenced code, or undefined if it is not certain that every fence closes. */
function proseLines(text: string): string[] | undefined {
  const prose: string[] = [];
  let open: { indent: number; fence: string } | undefined;
  for (const line of text.split(/\r\n?|\n/)) {
    if (!open) {
      const [, spaces, fence] = FENCE.exec(line) ?? [];
      if (fence) open = { indent: spaces?.length ?? 0, fence };
      else if (FENCE_IN_LIST_ITEM.test(line)) return undefined;
      else prose.push(line);
      continue;
    }
    const indent = indentOf(line);
    if (indent === line.length) continue;
    // An indented fence may belong to a list item, and would end where that does.
    if (indent < open.indent) return undefined;
    if (!line.includes(open.fence) || !/^[ \t]*(`+|~+)[ \t]*$/.test(line)) continue;
    if (line.includes("\t") || (indent !== open.indent && indent < open.indent + 4)) return undefined;
    if (indent === open.indent) open = undefined;
  }
  return open ? undefined : prose;
}

/** A line without its code spans, or undefined if a backtick is left that could pair with one on another line. */
function withoutCodeSpans(line: string, mayBeTable: boolean): string | undefined {
  if (!line.includes("`")) return line;
  const pieces = line.split(/(`+)/);
  let rest = pieces[0] ?? "";
  for (let at = 1; at < pieces.length; ) {
    const close = pieces.indexOf(pieces[at] ?? "", at + 2);
    const before = pieces[at - 1] ?? "";
    // A backslash disarms a backtick, and a link's address swallows one.
    if (close < 0 || before.endsWith("\\") || before.lastIndexOf("](") > before.lastIndexOf(")")) return undefined;
    // Cells are split before spans are found.
    if (mayBeTable && pieces.slice(at, close).some((piece) => piece.includes("|"))) return undefined;
    rest += ` ${pieces[close + 1]}`;
    at = close + 2;
  }
  return rest;
}

export function isContained(text: string): boolean {
  if (!SUSPECT.test(text)) return true;
  const prose = proseLines(text);
  if (!prose) return false;
  const mayBeTable = prose.some((line) => line.includes("-") && /^[-|:> \t]+$/.test(line));
  const stripped = prose.map((line) => withoutCodeSpans(line, mayBeTable));
  const lines = stripped.every((line) => line !== undefined) ? stripped : prose;
  const outside = lines.join("\n");
  // An open block of mathematics swallows the rest of an Obsidian note.
  if (outside.split("$$").length % 2 === 0) return false;
  return lines.every((line) => {
    if (!SUSPECT.test(line)) return true;
    const plain = line.replace(AUTOLINK, " ");
    return !REACHES_OUT.some((pattern) => pattern.test(plain));
  });
}
