import { all, one, textNodes, textOf } from "./dom.js";
import { highlightFiles, reveal } from "./folds.js";

interface Match {
  block: HTMLElement;
  start: number;
  end: number;
}

const NOT_SEARCHED = "header, [hidden]";
const MAX_MATCHES = 10_000;
/** How many matches are marked on each side of the current one. */
const MARKED = 60;

const input = one<HTMLInputElement>("#query");
/** The text of each message and divider. It is read at the first search, and a match may span elements. */
let texts: Map<HTMLElement, string> | undefined;
let matches: Match[] = [];
let current = 0;
let typing: number | undefined;

function find(query: string): Match[] {
  texts ??= new Map(all("main > *").map((block) => [block, textOf(textNodes(block, NOT_SEARCHED))]));
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "giu");
  const found: Match[] = [];
  for (const [block, text] of texts) {
    for (const { index, 0: match } of text.matchAll(pattern)) {
      if (found.push({ block, start: index, end: index + match.length }) === MAX_MATCHES) return found;
    }
  }
  return found;
}

function rangeOf({ start, end }: Match, nodes: Text[]): Range {
  const range = new Range();
  let at = 0;
  for (const node of nodes) {
    if (start >= at && start < at + node.length) range.setStart(node, start - at);
    if (end <= at + node.length) {
      range.setEnd(node, end - at);
      break;
    }
    at += node.length;
  }
  return range;
}

function rangesOf(some: Match[]): Range[] {
  const nodes = new Map<HTMLElement, Text[]>();
  for (const block of new Set(some.map((match) => match.block))) {
    // Highlighting replaces text nodes, so it must come before any range points into them.
    highlightFiles(block);
    nodes.set(block, textNodes(block, NOT_SEARCHED));
  }
  return some.map((match) => rangeOf(match, nodes.get(match.block) ?? []));
}

function show(): void {
  const total = `${matches.length.toLocaleString("en")}${matches.length === MAX_MATCHES ? "+" : ""}`;
  one("#matches").textContent = input.value && (matches.length > 0 ? `${current + 1} of ${total}` : "No match");
  const first = Math.max(0, current - MARKED);
  const ranges = rangesOf(matches.slice(first, current + MARKED));
  const range = ranges[current - first];
  CSS.highlights?.set("match", new Highlight(...ranges));
  CSS.highlights?.set("current", range ? new Highlight(range) : new Highlight());
  if (!range) return;
  reveal(range.startContainer);
  range.startContainer.parentElement?.scrollIntoView({ block: "center" });
  scrollBy(0, range.getBoundingClientRect().top - innerHeight / 2);
}

function search(): void {
  clearTimeout(typing);
  typing = undefined;
  matches = input.value ? find(input.value) : [];
  current = 0;
  show();
}

export function stepMatch(step: number): void {
  if (matches.length === 0) return;
  current = (current + step + matches.length) % matches.length;
  show();
}

/** Searches again, after what is shown has changed. */
export function refreshSearch(): void {
  texts = undefined;
  search();
}

export function setUpSearch(): void {
  input.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(search, 150);
  });
  input.addEventListener("keydown", ({ key, shiftKey, isComposing }) => {
    if (key === "Escape") input.blur();
    if (key !== "Enter" || isComposing) return;
    if (typing === undefined) stepMatch(shiftKey ? -1 : 1);
    else search();
  });
  one("#next").addEventListener("click", () => stepMatch(1));
  one("#previous").addEventListener("click", () => stepMatch(-1));
}
