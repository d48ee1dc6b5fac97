/**
 * Which stars and underscores are emphasis. CommonMark takes those of `__init__`, `2*3*4` and `lib/*.a` too, and misses
 * bold that touches Chinese or Japanese text. Here a pair counts only if it stands around words.
 */

/** A run of `*` or of `_`, at `start` in the text. Marks pair up only within one scope, such as a link's label. */
export interface Mark {
  start: number;
  run: string;
  scope?: unknown;
  /** Set by `pairMarks`: the runs that it opens, or closes, innermost first. */
  opens?: string;
  closes?: string[];
}

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー]/u;
const LETTER = /[\p{L}\p{N}]/u;

/** A double star is seldom part of a name, so it may touch any script but Latin. */
function isInWord(character: string, run: string): boolean {
  if (run.startsWith("**")) return /[a-z\d]/i.test(character);
  return /[*_]/.test(character) || (LETTER.test(character) && !UNSPACED.test(character));
}

function canOpen(text: string, { start, run }: Mark): boolean {
  const [before, after] = [text.charAt(start - 1), text.charAt(start + run.length)];
  if (run.length > 3 || !/[^\s,;)\]]/.test(after) || isInWord(before, run)) return false;
  if (run.length === 1) return !/[./\\=]/.test(before) && !/[./:]/.test(after) && !(run === "*" && after === "_");
  return !/[/\\]/.test(before) || LETTER.test(after);
}

function canClose(text: string, { start, run }: Mark): boolean {
  const [before, after] = [text.charAt(start - 1), text.slice(start + run.length, start + run.length + 2)];
  if (run.length > 3 || !/[^\s([=]/.test(before)) return false;
  if (run.length > 1) return !(before === "/" && after.startsWith("/"));
  return !/[/\\]/.test(before) && !(run === "*" && before === "_") && !/^\.\w/.test(after);
}

/** Bounds the search of a pair's text, which marks that never close could otherwise repeat without end. */
const GLANCE = 200;

function isEmphasis(text: string, open: Mark, close: Mark): boolean {
  const from = open.start + open.run.length;
  const isPhrase = /\s/.test(text.slice(from, Math.min(close.start, from + GLANCE)));
  const endsInWord = isInWord(text.charAt(close.start + close.run.length), close.run);
  if (open.run.startsWith("_")) return isPhrase && !endsInWord;
  if (text[from] === "/" && text[close.start - 1] === "/") return false;
  return !endsInWord || (open.run === "**" && !isPhrase);
}

/** Sets `opens` and `closes` on the marks that are emphasis. */
export function pairMarks(text: string, marks: Mark[]): void {
  const open: Mark[] = [];
  for (const mark of marks) {
    // At most a few marks wait, so that pairing takes linear time.
    if (open.length > 8) open.shift();
    const own = canClose(text, mark) ? open.filter(({ scope }) => scope === mark.scope) : [];
    const same = own.findLast(({ run }) => run === mark.run);
    const both = own.slice(-2).reverse();
    const partners = same ? [same] : both.map(({ run }) => run).join("") === mark.run ? both : [];
    const outermost = partners.at(-1);
    if (outermost && partners.every((partner) => isEmphasis(text, partner, mark))) {
      open.length = open.indexOf(outermost);
      for (const partner of partners) partner.opens = partner.run;
      mark.closes = partners.map(({ run }) => run);
      continue;
    }
    if (same) open.splice(open.indexOf(same), 1);
    if (canOpen(text, mark)) open.push(mark);
  }
}
