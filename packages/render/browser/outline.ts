import { all, one } from "./dom.js";
import { screenTop } from "./place.js";

const LABEL_LENGTH = 120;

function labelOf(prompt: HTMLElement): string {
  const text = prompt.querySelector(".prose")?.textContent?.trim() ?? "";
  return [...text.slice(0, 2 * LABEL_LENGTH)].slice(0, LABEL_LENGTH).join("") || "No text";
}

export function setUpOutline(): void {
  const outline = one("#outline");
  const links = new Map<Element, HTMLElement>();
  let link: HTMLElement | undefined;
  for (const block of all("main > *")) {
    if (block.dataset.role === "user") {
      link = Object.assign(document.createElement("a"), {
        href: `#${block.id}`,
        textContent: labelOf(block),
        dir: "auto",
      });
      outline.appendChild(document.createElement("li")).append(link);
    } else if (block.matches(".divider")) outline.lastElementChild?.classList.add("compacted");
    if (link) links.set(block, link);
  }

  let marked: HTMLElement | undefined;
  const follow = (): void => {
    const { left, width } = one("main").getBoundingClientRect();
    const block = document.elementFromPoint(left + width / 2, screenTop() + 40)?.closest("main > *");
    const current = block && links.get(block);
    if (!current || current === marked) return;
    marked?.removeAttribute("aria-current");
    marked = current;
    current.setAttribute("aria-current", "true");
    outline.scrollTop +=
      current.getBoundingClientRect().top - outline.getBoundingClientRect().top - outline.clientHeight / 2;
  };
  addEventListener("scroll", follow, { passive: true });
}
