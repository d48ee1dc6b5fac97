/** Account names. They are learned from home folders, and then found wherever they stand as that name. */
import type { Finding } from "../finding.js";

const set = (words: string): Set<string> => new Set(words.split(" "));

/** Accounts that come with a system or an image, stand-ins in documentation, and pages of a site under /home. */
const GENERIC = set(
  "root admin administrator user users username user_name user-name name me you yourname youruser yourusername " +
    "myuser someone somebody foo bar xxx example test tester testuser demo guest default public shared all home " +
    "runner runneradmin ubuntu debian centos ec2-user azureuser vagrant docker node app appuser www www-data git " +
    "postgres deploy dev developer vscode codespace coder gitpod circleci jenkins travis linuxbrew jovyan nonroot " +
    "pi agent sandbox claude codex hermes opencode index dashboard page settings profile src dir directory project",
);
/** Names that are also words. Like very short names, they are masked only where an account is expected. */
const ORDINARY = set(
  "mark will bill jack john grace hope rose frank chase drew grant hunter mason miles page penny rich robin ruby " +
    "rust swift dawn faith joy lily iris ivy jade june april august summer autumn sky river rain storm stone wood " +
    "brook cliff dean earl gene guy king lane pat ray rob sue victor wade ward young brown green white black gray " +
    "blue fox wolf bear bird cat tiger carol chuck cole dale don harry heath holly hunt jean nick norm pearl reed " +
    "sandy smith cook baker carter main master work worker data code build server client local host media music " +
    "game games student office owner family laptop desktop linux apple python java system service support backup " +
    "cloud chat model shell terminal builder operator manager player ghost shadow zero void null echo delta alpha",
);
/** No list has every word. A name that has an article this often, as in "the entire file", is taken for one too. */
const USES_AS_WORD = 3;
/** Further names are masked only in their home folders, since each one slows the search. */
const MOST_NAMES = 200;

const NAME = String.raw`[\p{L}\d_](?:[\p{L}\d_.-]{0,38}[\p{L}\d_])?`;
const SLASH = String.raw`(?:\\{0,4}/|\\{1,8})`;
/** A home folder is at the root, or on a mounted drive. `src/home/index.ts` and a site's `/home/about` are none. */
const ROOT = String.raw`(?:^|[^\w./\\)\]}>~-]|\\[nrt]|(?:file|vscode):/{0,2}\w{0,4}|(?:^|\s)(?:[ab]|-[A-Z]|-)|\.\.|/(?:mnt/[a-z]|cygdrive/[a-z]|[a-z]|var|usr|export|Data|host_mnt|Ubuntu)|\\Ubuntu[\d.-]{0,6})`;
const HOME = new RegExp(
  [
    String.raw`Users(?<=[A-Za-z]:${SLASH}Users)${SLASH}(${NAME}(?: ${NAME}){1,2})(?=[\\/])`,
    `(?:(?:Users|home)(?<=${ROOT}${SLASH}[a-zU]{4,5})|users(?<=[A-Za-z]:${SLASH}users))${SLASH}(${NAME})`,
    // Agents name a project's folder after its path, with dashes for slashes.
    String.raw`(?:Users(?<=(?<![\p{L}\d])-Users)|home(?<=(?:^|[\s"'\x60]|[/\\]-?)-home))-([\p{L}\d_]{1,40})`,
  ].join("|"),
  "gu",
);

/** What stands before or after an account: in a prompt, a path, a command, or the output of `ls -l`, `id` and `ps`. */
const BEFORE =
  /(?:~|(?:Users|home|-of)[\\/-]+|\b(?:user(?:name)?|logname|login|owner|author)["']?[:=] ?["']?|(?:chown(?: -R)?|su(?: -)?|-u|--user) |id=\d+\(|[-dl][-rwxsStT]{9}[@+.]? +\d+ +(?:\S+ +)?)$/i;
const AFTER = /^(?:@[A-Za-z\d]| +\d+ +\d+\.\d +\d)/;

function standsAsAccount(text: string, start: number, end: number): boolean {
  const [before, name] = [text.slice(Math.max(0, start - 60), start), text.slice(start, end)];
  const isAlone = text.length <= name.length + 2 && text.trim() === name;
  return (
    isAlone ||
    BEFORE.test(before) ||
    [":", "@"].some((mark) => before.endsWith(name + mark)) ||
    AFTER.test(text.slice(end, end + 30))
  );
}

const hasArticle = (text: string, start: number, end: number): boolean =>
  /\b(?:[Tt]he|an?) $/.test(text.slice(Math.max(0, start - 5), start)) &&
  /^[a-z]+ (?!user|account|login|home|folder|dir|branch)[a-z]/.test(text.slice(start, end + 10));

function* homesIn(text: string): Generator<Finding> {
  if (!/(?:home|[Uu]sers)[-/\\]/.test(text)) return;
  for (const match of text.matchAll(HOME)) {
    const name = match[1] ?? match[2] ?? match[3] ?? "";
    const end = match.index + match[0].length;
    const isStandIn =
      /^(?:.|\d+|(?:your|my|some|other|test)[-_]?(?:user)?(?:name)?)$|\.(?:[jt]sx?|html?|md|txt|py|json)$/i;
    if (!GENERIC.has(name.toLowerCase()) && !isStandIn.test(name))
      yield { start: end - name.length, end, kind: "user" };
  }
}

export class Accounts {
  readonly #names = new Set<string>();
  readonly #usesAsWord = new Map<string, number>();
  #pattern: RegExp | undefined;

  learn(text: string): void {
    for (const { start, end } of homesIn(text)) {
      const name = text.slice(start, end).toLowerCase();
      if (this.#names.has(name) || this.#names.size >= MOST_NAMES) continue;
      this.#names.add(name);
      this.#pattern = undefined;
    }
    if (this.#names.size === 0) return;
    const pattern = this.#anyName();
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      if (hasArticle(text, match.index, pattern.lastIndex) && text[pattern.lastIndex] === " ")
        this.#usesAsWord.set(match[0], (this.#usesAsWord.get(match[0]) ?? 0) + 1);
    }
  }

  /** It matches inside words too, since a pattern with Unicode boundaries is many times slower. */
  #anyName(): RegExp {
    const names = (): string[] => [...this.#names].sort((a, b) => b.length - a.length);
    this.#pattern ??= new RegExp(
      names()
        .join("|")
        .replace(/[._ -]/g, "[._ -]") || "(?!)",
      "gi",
    );
    this.#pattern.lastIndex = 0;
    return this.#pattern;
  }

  mayBeIn(text: string): boolean {
    return /(?:home|[Uu]sers)[-/\\]/.test(text) || (this.#names.size > 0 && this.#anyName().test(text));
  }

  find(text: string, found: Finding[]): void {
    for (const home of homesIn(text)) found.push(home);
    if (this.#names.size === 0) return;
    const pattern = this.#anyName();
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [name, start, end] = [match[0], match.index, pattern.lastIndex];
      const before = text.slice(Math.max(0, start - 2), start);
      const isInWord =
        (/[\p{sc=Latin}\d]$/u.test(before) && !/\\[nrt]/.test(before)) || /[\p{sc=Latin}\d]/u.test(text.charAt(end));
      const mayBeWord =
        name.length <= 3 ||
        ORDINARY.has(name.toLowerCase()) ||
        hasArticle(text, start, end) ||
        (this.#usesAsWord.get(name.toLowerCase()) ?? 0) >= USES_AS_WORD;
      if (!isInWord && (!mayBeWord || standsAsAccount(text, start, end))) found.push({ start, end, kind: "user" });
    }
  }
}
