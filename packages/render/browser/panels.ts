/** On a narrow screen, the filters and the outline each open from a button of their own. */
import { all, one } from "./dom.js";

const buttons = all("#controls [aria-controls]");

function open(wanted: HTMLElement | undefined): void {
  for (const button of buttons) {
    button.setAttribute("aria-expanded", String(button === wanted));
    one(`#${button.getAttribute("aria-controls")}`).classList.toggle("open", button === wanted);
  }
}

export const closePanels = (): void => open(undefined);

export function setUpPanels(): void {
  for (const button of buttons)
    button.addEventListener("click", () => open(button.matches('[aria-expanded="true"]') ? undefined : button));
  one("#outline").addEventListener("click", closePanels);
}
