import { all, one } from "./dom.js";

/** What each checkbox stands for. */
const PARTS: Record<string, string> = {
  prompts: '[data-role="user"]',
  answers: '[data-role="assistant"] > :is(.prose, img, .note)',
  tools: '.tool, main > [data-role="tool"]',
  reasoning: ".reasoning",
  notices: '[data-role="notice"]',
  archived: "main > .archived",
};

const boxes = all<HTMLInputElement>("#filters input");

function applyFilters(): void {
  for (const element of all("main [hidden]")) element.hidden = false;
  const unwanted = boxes.filter((box) => !box.checked).map((box) => PARTS[box.name]);
  if (unwanted.length === 0) return;
  for (const element of all(unwanted.join())) element.hidden = true;
  for (const article of all("main > article")) {
    if (!article.querySelector(":scope > :not(header, [hidden])")) article.hidden = true;
  }
}

export function clearFilters(): void {
  for (const box of boxes) box.checked = true;
  one("#filters").dispatchEvent(new Event("change"));
}

export function setUpFilters(onChange: () => void): void {
  for (const box of boxes) {
    if (!document.querySelector(PARTS[box.name] ?? "")) box.parentElement?.remove();
  }
  one("#filters").addEventListener("change", () => {
    applyFilters();
    onChange();
  });
}
