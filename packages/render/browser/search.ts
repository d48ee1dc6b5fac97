import { all, one, textNodes, textOf } from "./dom.js";
import { clearFilters, isFiltering } from "./filters.js";
import { highlightFiles, reveal } from "./folds.js";
import { closePanels } from "./panels.js";
import { choose, screenTop, settle } from "./place.js";

interface Match {
  block: HTMLElement;
  start: number;
  end: number;
}

/** Our own words, and the second spelling of what stands twice. A formula is searched as its TeX. */
const NOT_SAID =
  "header, .outcome, .cut, :is(.run, .more, .reasoning) > summary, semantics > :not(annotation), .divider summary";
const NOT_SHOWN = `${NOT_SAID}, [hidden]`;
const MAX_MATCHES = 10_000;
/** How many matches are marked on each side of the current one. */
const MARKED = 60;

const input = one<HTMLInputElement>("#query");
/** The text of each message and divider, by what it leaves out. It is read at the first search. */
const texts = new Map<string, [HTMLElement, string][]>();
let matches: Match[] = [];
let current = 0;
let typing: number | undefined;

function find(query: string, skipped: string): Match[] {
  const blocks =
    texts.get(skipped) ??
    all("main > *").map((block): [HTMLElement, string] => [block, textOf(textNodes(block, skipped))]);
  texts.set(skipped, blocks);
  // A space matches any white space, such as the end of a line and the indentation after it.
  const words = query.trim().split(/\s+/);
  const pattern = new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("\\s+"), "giu");
  const found: Match[] = [];
  for (const [block, text] of blocks) {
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
  const formula = range.startContainer.parentElement?.closest("math");
  if (formula) range.selectNode(formula);
  return range;
}

function rangesOf(some: Match[]): Range[] {
  const nodes = new Map<HTMLElement, Text[]>();
  for (const block of new Set(some.map((match) => match.block))) nodes.set(block, textNodes(block, NOT_SHOWN));
  return some.map((match) => rangeOf(match, nodes.get(match.block) ?? []));
}

/** Brings a range to the middle of each box that it scrolls in, and then of the screen. */
function centre(range: Range): void {
  const { startContainer: start } = range;
  const holder = start instanceof Element ? start : start.parentElement;
  const place = (): DOMRect => range.getClientRects()[0] ?? range.getBoundingClientRect();
  for (let box = holder; box && box !== document.body; box = box.parentElement) {
    const { top, left, height, width } = box.getBoundingClientRect();
    if (box.scrollHeight > box.clientHeight) box.scrollTop += place().top - top - height / 2;
    if (box.scrollWidth > box.clientWidth)
      box.scrollLeft += place().left - left - Math.max(0, width - place().width) / 2;
  }
  scrollBy(0, place().top - (screenTop() + innerHeight) / 2);
}

const counted = (count: number): string => `${count.toLocaleString("en")}${count === MAX_MATCHES ? "+" : ""}`;

function mark(): Range | undefined {
  const total = matches.length > 0 ? `${current + 1} of ${counted(matches.length)}` : "No match";
  one("#matches").textContent = input.value.trim() && total;
  const first = Math.max(0, current - MARKED);
  const ranges = rangesOf(matches.slice(first, current + MARKED));
  const range = ranges[current - first];
  CSS.highlights?.set("match", new Highlight(...ranges));
  CSS.highlights?.set("current", range ? new Highlight(range) : new Highlight());
  return range;
}

/** Highlighting replaces text nodes, and the marks that pointed into them must be made again. */
export function markAgain(): void {
  if (matches.length > 0) mark();
}

function show(): void {
  const fold = mark()?.startContainer.parentElement?.closest(".tool");
  const range = fold && highlightFiles(fold) ? mark() : [...(CSS.highlights?.get("current") ?? [])][0];
  if (!(range instanceof Range)) return;
  closePanels();
  reveal(range.startContainer);
  choose(range.startContainer);
  settle(
    () => centre(range),
    () => range.getBoundingClientRect().top,
  );
}

function count(): void {
  clearTimeout(typing);
  typing = undefined;
  matches = input.value.trim() ? find(input.value, isFiltering() ? NOT_SHOWN : NOT_SAID) : [];
  current = 0;
  const hidden = input.value.trim() && isFiltering() ? find(input.value, NOT_SAID).length - matches.length : 0;
  one("#filtered").hidden = hidden <= 0;
  one("#filtered").textContent = `Show ${counted(hidden)} ${hidden === 1 ? "match" : "matches"} hidden by filters`;
}

function search(): void {
  count();
  show();
}

/** For a viewer that opens the page at a hit: the search starts at the message that the address names. */
function searchFromLink(): void {
  const target = document.getElementById(location.hash.slice(1));
  count();
  const near = matches.filter(({ block }) => block.contains(target));
  const match = near[rangesOf(near).findIndex(({ startContainer }) => target?.contains(startContainer))];
  current = match ? matches.indexOf(match) : 0;
  if (match) show();
  else mark();
}

export function stepMatch(step: number): void {
  // A viewer that shows one part of a conversation cancels this, and goes on in another.
  const wrap = new CustomEvent("wrap", { detail: step, cancelable: true });
  if (!matches[current + step] && !input.dispatchEvent(wrap)) return;
  if (matches.length === 0) return;
  current = (current + step + matches.length) % matches.length;
  show();
}

/** Counts again after a filter has changed, and leaves the reader where they are. */
export function refreshSearch(): void {
  texts.delete(NOT_SHOWN);
  count();
  mark();
}

export function setUpSearch(): void {
  input.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(search, 150);
  });
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    // Escape would empty the field, and leave `n` nothing to find.
    event.preventDefault();
    if (typing !== undefined) search();
    else if (event.key === "Enter") stepMatch(event.shiftKey ? -1 : 1);
    if (event.key === "Escape") input.blur();
  });
  input.addEventListener("linked", searchFromLink);
  one("#next").addEventListener("click", () => stepMatch(1));
  one("#previous").addEventListener("click", () => stepMatch(-1));
  one("#filtered").addEventListener("click", () => {
    clearFilters();
    show();
  });
}
