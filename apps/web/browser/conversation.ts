/** Joins the saved page's search, which knows the part on the screen, to the server's, which knows the whole. */
import { latest, make, NO_ANSWER, one } from "./dom.js";

const TYPING_MS = 200;

/** The addresses of the nearest hits in other parts. */
interface Onward {
  next?: string;
  previous?: string;
}

function searchTheWhole(box: HTMLInputElement): (pauseMs: number) => void {
  const list = make("details", { id: "whole", hidden: true, open: matchMedia("(width >= 64rem)").matches });
  one("#filtered").before(list);
  const run = latest(() =>
    Object.assign(list, { hidden: false }).replaceChildren(make("summary", { textContent: NO_ANSWER })),
  );
  let onward: Onward | undefined = {};
  /** A step that was asked for before the server had answered. */
  let waiting: number | undefined;
  const leave = (step: number): boolean => {
    const address = step > 0 ? onward?.next : onward?.previous;
    if (address) location.assign(address);
    return address !== undefined;
  };
  const showCurrent = (): void => {
    for (const link of list.querySelectorAll("a")) link.ariaCurrent = link.href === location.href ? "true" : null;
    const [hits, current] = [list.querySelector("ul"), list.querySelector<HTMLElement>("[aria-current]")];
    if (hits && current) hits.scrollTop = current.offsetTop - hits.offsetTop - hits.clientHeight / 2;
  };
  addEventListener("hashchange", showCurrent);
  box.addEventListener("wrap", (event) => {
    const step = (event as CustomEvent<number>).detail;
    if (!onward) waiting = step;
    if (!onward || leave(step)) event.preventDefault();
  });
  return (pauseMs) => {
    [onward, waiting] = [undefined, undefined];
    run(async (signal) => {
      const query = new URLSearchParams(location.search);
      query.set("q", box.value);
      const empty = { html: "" };
      const response = box.value.trim() ? await fetch(`hits?${query}`, { signal }) : undefined;
      const { html, ...found }: Onward & typeof empty = (await response?.json()) ?? empty;
      Object.assign(list, { innerHTML: html, hidden: !html });
      showCurrent();
      onward = found;
      if (waiting) leave(waiting);
    }, pauseMs);
  };
}

export function setUpConversation(): void {
  const box = Object.assign(one<HTMLInputElement>("#query"), { maxLength: 1000 });
  const search = document.querySelector(".parts") ? searchTheWhole(box) : undefined;
  box.addEventListener("input", () => search?.(TYPING_MS));
  const mark = new URLSearchParams(location.search).get("mark");
  if (!mark) return;
  box.value = mark;
  search?.(0);
  // The page's own script has just gone to the linked message, and this goes on to the phrase in it.
  const toPhrase = (): unknown => box.value === mark && box.dispatchEvent(new Event("linked"));
  addEventListener("pageshow", toPhrase);
  addEventListener("hashchange", toPhrase);
}
