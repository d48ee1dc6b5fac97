/** The page's script. The transcript is whole without it: it adds the ways to get around. */
import { copy, setUpCopying } from "./copy.js";
import { all, one } from "./dom.js";
import { clearFilters, setUpFilters } from "./filters.js";
import { reveal, setUpFolds, toggleFolds } from "./folds.js";
import { setUpOutline } from "./outline.js";
import { refreshSearch, setUpSearch, stepMatch } from "./search.js";

const MESSAGES = "main > article:not([hidden])";
const PROMPTS = `${MESSAGES}[data-role="user"]`;

function isOnScreen(element: Element): boolean {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

function focusedMessage(): HTMLElement | undefined {
  const message = document.activeElement?.closest<HTMLElement>(MESSAGES);
  return message && isOnScreen(message) ? message : undefined;
}

function withMessage(use: (message: HTMLElement) => unknown): void {
  const message = focusedMessage() ?? all(MESSAGES).find(isOnScreen);
  if (message) use(message);
}

function step(selector: string, direction: "nextElementSibling" | "previousElementSibling"): void {
  withMessage((message) => {
    let target: Element | null = focusedMessage() ? message[direction] : message;
    while (target && !target.matches(selector)) target = target[direction];
    if (!(target instanceof HTMLElement)) return;
    target.tabIndex = -1;
    target.focus({ preventScroll: true });
    target.scrollIntoView();
  });
}

function followLink(): void {
  const target = document.getElementById(location.hash.slice(1));
  if (!target?.matches("article")) return;
  if (target.closest("[hidden]")) clearFilters();
  reveal(target);
  target.scrollIntoView();
}

function toggleEverything(): void {
  one("#unfold").textContent = toggleFolds(one("main")) ? "Fold all" : "Unfold all";
}

function toggleTheme(): void {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

const help = one<HTMLDialogElement>("#keys");

const KEYS: Record<string, () => void> = {
  "/": () => one<HTMLInputElement>("#query").select(),
  n: () => stepMatch(1),
  N: () => stepMatch(-1),
  j: () => step(MESSAGES, "nextElementSibling"),
  k: () => step(MESSAGES, "previousElementSibling"),
  J: () => step(PROMPTS, "nextElementSibling"),
  K: () => step(PROMPTS, "previousElementSibling"),
  o: () => withMessage(toggleFolds),
  e: toggleEverything,
  c: () => withMessage(copy),
  t: toggleTheme,
  "?": () => help.showModal(),
};

addEventListener("keydown", (event) => {
  const action = KEYS[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target === one("#query") || help.open) return;
  event.preventDefault();
  action();
});
addEventListener("hashchange", followLink);
one("#unfold").addEventListener("click", toggleEverything);
one("#theme").addEventListener("click", toggleTheme);
one("#help").addEventListener("click", () => help.showModal());
one("#close").addEventListener("click", () => help.close());

setUpFolds();
setUpFilters(refreshSearch);
setUpSearch();
setUpCopying();
setUpOutline();
one("#controls").hidden = false;
document.body.classList.add("scripted");
followLink();
