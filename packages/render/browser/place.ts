/** Where the reader is: the message that keys act on, and how something is brought onto the screen. */
import { all, one } from "./dom.js";

export const MESSAGES = "main > article:not([hidden])";

/** The message that was last linked to, found, stepped to or clicked. */
let chosen: HTMLElement | undefined;
let settling = 0;

/** The top of the part of the screen that the controls do not cover. */
export function screenTop(): number {
  const { bottom, width } = one("#controls").getBoundingClientRect();
  return width < innerWidth / 2 ? 0 : bottom;
}

function isOnScreen(element: Element): boolean {
  const { top, bottom, height } = element.getBoundingClientRect();
  return height > 0 && bottom > 0 && top < innerHeight;
}

export function choose(node: Node): void {
  chosen = (node instanceof Element ? node : node.parentElement)?.closest("article") ?? undefined;
}

export function chosenMessage(): HTMLElement | undefined {
  // A message that has been folded away is still the one to unfold again.
  const shown = chosen?.checkVisibility() ? chosen : chosen?.closest(MESSAGES);
  return shown && isOnScreen(shown) ? chosen : undefined;
}

export function currentMessage(): HTMLElement | undefined {
  const top = screenTop();
  return chosenMessage() ?? all(MESSAGES).find((message) => message.getBoundingClientRect().bottom > top + 1);
}

/**
 * Scrolls until the page holds still. What lies far from the screen has only an estimated height, and takes its real
 * one a frame after the screen comes near, which moves all that is below it.
 */
export function settle(scroll: () => void, top: () => number): void {
  cancelAnimationFrame(settling);
  let [last, still, frames] = [Number.NaN, 0, 0];
  const again = (): void => {
    const before = top();
    scroll();
    still = Math.abs(before - last) < 1 ? still + 1 : 0;
    last = top();
    if (still < 6 && ++frames < 120) settling = requestAnimationFrame(again);
  };
  again();
}

export function goTo(message: HTMLElement): void {
  message.tabIndex = -1;
  message.focus({ preventScroll: true });
  choose(message);
  // A result is seen best with the line of its call.
  const start = message.parentElement?.matches(".tool:not(:has(> .subagent))") ? message.parentElement : message;
  const top = (): number => message.getBoundingClientRect().top;
  settle(() => {
    start.scrollIntoView();
    if (top() > innerHeight / 2) message.scrollIntoView();
  }, top);
}

export function setUpPlace(): void {
  for (const type of ["wheel", "touchstart", "pointerdown", "keydown"])
    addEventListener(type, () => cancelAnimationFrame(settling), { capture: true, passive: true });
  for (const type of ["pointerdown", "focusin"])
    one("main").addEventListener(type, ({ target }) => target instanceof Node && choose(target));
}
