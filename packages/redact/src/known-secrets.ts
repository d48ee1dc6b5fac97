/** Finds any number of known texts in one pass (Aho–Corasick), and also long beginnings of them. */

/** Titles and previews cut a secret short. So much of one is masked wherever it stands, */
const TELLING_START = 20;
/** and so much where the text is visibly cut. */
const TELLING_CUT_START = 8;

/** No known text is shorter. */
export const SHORTEST_KNOWN = 6;

const pairAt = (text: string, at: number): number => ((text.charCodeAt(at) << 7) ^ text.charCodeAt(at + 1)) & 0x3fff;

interface Node<T> {
  /** Most nodes have one child, which saves them a map. */
  code: number;
  child: Node<T> | undefined;
  more: Map<number, Node<T>> | undefined;
  /** The longest proper suffix that is also a node. */
  fallback: Node<T> | undefined;
  depth: number;
  /** Some text that passes through here, and the longest that ends here. */
  passing: T | undefined;
  ending: { length: number; value: T } | undefined;
}

function newNode<T>(depth: number, passing?: T): Node<T> {
  return { code: -1, child: undefined, more: undefined, fallback: undefined, depth, passing, ending: undefined };
}

const childOf = <T>(node: Node<T>, code: number): Node<T> | undefined =>
  node.code === code ? node.child : node.more?.get(code);

export class KnownSecrets<T> {
  readonly #root = newNode<T>(0);
  #isLinked = true;
  /** For the pair of characters that ends a stretch of the shortest length: how far on a known text may first start. */
  readonly #skips = new Uint8Array(0x4000).fill(SHORTEST_KNOWN - 1);
  readonly #starts = new Set<string>();
  #hasEscapedStart = false;

  add(text: string, value: T): void {
    if (text.length < SHORTEST_KNOWN) return;
    const start = text.slice(0, SHORTEST_KNOWN);
    this.#starts.add(start);
    this.#hasEscapedStart ||= JSON.stringify(start) !== `"${start}"`;
    for (let skip = 0; skip < SHORTEST_KNOWN - 1; skip++) {
      const pair = pairAt(text, SHORTEST_KNOWN - 2 - skip);
      this.#skips[pair] = Math.min(this.#skips[pair] ?? 0, skip);
    }
    let node = this.#root;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      let next = childOf(node, code);
      if (!next) {
        next = newNode(at + 1, value);
        if (node.child) node.more = (node.more ?? new Map()).set(code, next);
        else Object.assign(node, { code, child: next });
      }
      node = next;
    }
    node.ending = { length: text.length, value };
    this.#isLinked = false;
  }

  #step(from: Node<T> | undefined, code: number): Node<T> {
    for (let node = from; node; node = node.fallback) {
      const next = childOf(node, code);
      if (next) return next;
    }
    return this.#root;
  }

  #link(): void {
    for (let level = [this.#root]; level.length > 0; ) {
      const below: Node<T>[] = [];
      for (const node of level) {
        if (!node.child) continue;
        for (const [code, child] of [[node.code, node.child] as const, ...(node.more ?? [])]) {
          child.fallback = this.#step(node.fallback, code);
          if (child.ending?.length !== child.depth) child.ending = child.fallback.ending;
          below.push(child);
        }
      }
      level = below;
    }
    this.#isLinked = true;
  }

  /** The first place from `at` on where a known text may start. It looks at few of the characters between. */
  #nextStart(text: string, from: number): number {
    for (let at = from; at + SHORTEST_KNOWN <= text.length; ) {
      const skip = this.#skips[pairAt(text, at + SHORTEST_KNOWN - 2)];
      if (!skip) return at;
      at += skip;
    }
    return text.length;
  }

  /** False only if `find` would report nothing in the text, nor in any JSON string that is nested in it. */
  mayBeIn(json: string): boolean {
    if (this.#starts.size === 0) return false;
    // Only these two escapes can stand for a character that needs none.
    if (this.#hasEscapedStart || /\\[u/]/.test(json)) return true;
    for (let at = this.#nextStart(json, 0); at < json.length; at = this.#nextStart(json, at + 1))
      if (this.#starts.has(json.slice(at, at + SHORTEST_KNOWN))) return true;
    return false;
  }

  find(text: string, report: (start: number, end: number, value: T, isWhole: boolean) => void): void {
    if (this.#starts.size === 0) return;
    if (!this.#isLinked) this.#link();
    let node = this.#root;
    for (let at = 0; at <= text.length; at++) {
      if (node === this.#root) at = this.#nextStart(text, at);
      const code = at < text.length ? text.charCodeAt(at) : -2;
      if (node.depth >= TELLING_CUT_START && node.passing && !childOf(node, code)) {
        const isCut = at === text.length || text.startsWith("…", at) || text.startsWith("...", at);
        if (isCut || node.depth >= TELLING_START)
          report(at - node.depth, at, node.ending?.length === node.depth ? node.ending.value : node.passing, false);
      }
      node = this.#step(node, code);
      if (node.ending) report(at + 1 - node.ending.length, at + 1, node.ending.value, true);
    }
  }
}
