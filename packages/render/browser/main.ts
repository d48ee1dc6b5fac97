/** The page's script. The transcript is whole without it: it adds the ways to get around. */
import { copy, offerCopies, setUpCopying } from "./copy.js";
import { one } from "./dom.js";
import { setUpFilters } from "./filters.js";
import { highlightFiles, setUpFolds, toggleFolds, toggleMessage } from "./folds.js";
import { setUpImages } from "./images.js";
import { setUpLinks } from "./links.js";
import { setUpMaths } from "./maths.js";
import { setUpOutline } from "./outline.js";
import { setUpPanels } from "./panels.js";
import { chosenMessage, currentMessage, goTo, MESSAGES, settle, setUpPlace } from "./place.js";
import { markAgain, refreshSearch, setUpSearch, stepMatch } from "./search.js";

const PROMPTS = `${MESSAGES}[data-role="user"]`;

function withMessage(use: (message: HTMLElement) => unknown): void {
  const message = currentMessage();
  if (message) use(message);
}

function step(selector: string, direction: "nextElementSibling" | "previousElementSibling"): void {
  const from = currentMessage()?.closest(MESSAGES) ?? null;
  let target = chosenMessage() ? (from?.[direction] ?? null) : from;
  while (target && !target.matches(selector)) target = target[direction];
  if (target instanceof HTMLElement) goTo(target);
}

/** The message that is being read stays where it is on the screen. */
function toggleEverything(): void {
  const message = scrollY > 0 ? currentMessage()?.closest(MESSAGES) : undefined;
  const top = (): number => message?.getBoundingClientRect().top ?? 0;
  const before = Math.max(0, top());
  one("#unfold").textContent = toggleFolds(one("main")) ? "Fold all" : "Unfold all";
  settle(() => scrollBy(0, top() - before), top);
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
  o: () => withMessage(toggleMessage),
  e: toggleEverything,
  c: () => withMessage(copy),
  t: toggleTheme,
  "?": () => help.showModal(),
};

addEventListener("keydown", (event) => {
  const action = KEYS[event.key];
  const isElsewhere = event.target === one("#query") || document.querySelector("dialog[open]");
  if (!action || event.ctrlKey || event.metaKey || event.altKey || isElsewhere) return;
  event.preventDefault();
  action();
});
one("#unfold").addEventListener("click", toggleEverything);
one("#theme").addEventListener("click", toggleTheme);
one("#help").addEventListener("click", () => help.showModal());
one("#close").addEventListener("click", () => help.close());

// The header of a very long transcript was written before its changed files were known.
const lateFiles = document.querySelector("footer > .files");
if (lateFiles) one(".masthead > dl").after(lateFiles);

setUpFolds((fold) => {
  offerCopies(fold);
  if (highlightFiles(fold)) markAgain();
});
setUpFilters(refreshSearch);
setUpSearch();
setUpCopying();
setUpOutline();
setUpPanels();
setUpImages();
setUpMaths();
setUpPlace();
one("#controls").hidden = false;
document.body.classList.add("scripted");
setUpLinks();
