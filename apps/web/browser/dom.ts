export function one<T extends HTMLElement = HTMLElement>(selector: string): T {
  const element = document.querySelector<T>(selector);
  if (!element) throw new Error(`The page has no ${selector}.`);
  return element;
}

export const all = <T extends HTMLElement = HTMLElement>(selector: string): T[] => [
  ...document.querySelectorAll<T>(selector),
];

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), properties);
}

export const NO_ANSWER = "turnkeep does not answer. Start it again, and open the address that it prints.";

/** A form's choices as a query, without the empty ones. */
export function queryOf(form: HTMLFormElement): URLSearchParams {
  return new URLSearchParams(
    [...new FormData(form)].flatMap(([name, value]) => (value ? [[name, String(value)]] : [])),
  );
}

/** Runs work of which only the latest counts. It starts after a pause in the typing, and stops the work before it. */
export function latest(
  onFailure: () => void,
): (work: (signal: AbortSignal) => Promise<void>, pauseMs?: number) => void {
  let [controller, timer] = [new AbortController(), 0];
  return (work, pauseMs = 0) => {
    controller.abort();
    clearTimeout(timer);
    controller = new AbortController();
    const { signal } = controller;
    timer = setTimeout(() => work(signal).catch(() => signal.aborted || onFailure()), pauseMs);
  };
}
