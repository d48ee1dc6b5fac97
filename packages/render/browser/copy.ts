import { all, one } from "./dom.js";

let fading: number | undefined;

function announce(message: string): void {
  const status = one("#status");
  status.textContent = message;
  clearTimeout(fading);
  fading = setTimeout(() => status.replaceChildren(), 1800);
}

/** A selection's text keeps the shape of lists and tables, and leaves out line numbers. It skips what is folded. */
function shownText(element: Element): string {
  const selection = getSelection();
  selection?.selectAllChildren(element);
  const text = selection?.toString() ?? "";
  selection?.removeAllRanges();
  return text.replace(/^\n+/, "").trimEnd();
}

/** What a message says, or else its calls and their results. */
function contentOf(element: HTMLElement): string {
  if (element.matches("figure")) return element.querySelector("pre")?.textContent ?? "";
  const said = all(":scope > .prose", element);
  if (said.length > 0) return said.map(shownText).join("\n\n");
  const folded = all<HTMLDetailsElement>("details:not([open])", element);
  for (const fold of folded) fold.open = true;
  const text = all(":scope > :not(header)", element).map(shownText).join("\n");
  for (const fold of folded) fold.open = false;
  return text;
}

export async function copy(element: HTMLElement): Promise<void> {
  try {
    await navigator.clipboard.writeText(contentOf(element));
    announce("Copied");
  } catch {
    announce("The browser does not allow copying here");
  }
}

export function setUpCopying(): void {
  const button = Object.assign(document.createElement("button"), { className: "copy" });
  button.setAttribute("aria-label", "Copy");
  for (const place of all("article > header, figure")) place.append(button.cloneNode());
  one("main").addEventListener("click", ({ target }) => {
    const owner = target instanceof Element && target.closest(".copy")?.closest<HTMLElement>("figure, article");
    if (owner) void copy(owner);
  });
}
