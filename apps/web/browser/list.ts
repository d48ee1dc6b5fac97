/** Keeps the list, its form and the address in step, as the user types and as the history grows. */
import { all, latest, make, NO_ANSWER, one, queryOf } from "./dom.js";

const TYPING_MS = 140;
const PULSE_MS = 1500;

/** What an element was when the server last sent it. One that has not changed is left alone. */
const sent = new WeakMap<Element, string>();

function swapIn(page: Document): void {
  const focused = document.activeElement?.closest("[data-live] a")?.getAttribute("href");
  const unfolded = all("details[open]").map(({ id }) => id);
  for (const element of all("[data-live]")) {
    const fresh = page.getElementById(element.id)?.innerHTML ?? "";
    if (fresh !== sent.get(element)) element.innerHTML = fresh;
    sent.set(element, fresh);
  }
  for (const fold of all<HTMLDetailsElement>("details")) fold.open = unfolded.includes(fold.id);
  if (document.activeElement === document.body)
    all("[data-live] a")
      .find((link) => link.getAttribute("href") === focused)
      ?.focus({ preventScroll: true });
  document.title = page.title;
}

/** One or two Latin letters stand in nearly every conversation, and no index helps. They are searched on Enter. */
const isWorthSearching = (text: string): boolean => !text.trim() || /[^\s"]{3}|[^ -~]/.test(text);

/** A date field reports the year 0002 on the way to 2026. */
const isHalfTyped = ({ type, value }: HTMLInputElement): boolean => type === "date" && value.startsWith("0");

export function setUpList(): void {
  const [form, box, narrow] = [one<HTMLFormElement>("#choices"), one<HTMLInputElement>("#q"), one("#narrow")];
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  let pulse = navigation?.serverTiming[0]?.description;
  let [typingIn, isLoading]: [EventTarget | null, boolean] = [null, false];
  for (const element of all("[data-live]")) sent.set(element, element.innerHTML);

  const showSilence = (): void => {
    [isLoading, pulse] = [false, undefined];
    sent.delete(one("#above"));
    one("#results").removeAttribute("aria-busy");
    one("#above").replaceChildren(make("p", { className: "warning", role: "alert", textContent: NO_ANSWER }));
  };
  const run = latest(showSilence);
  const load = (pauseMs = 0, before?: () => void): void => {
    isLoading = true;
    run(async (signal) => {
      before?.();
      const response = await fetch(location.href, { signal });
      if (response.status === 401) return location.reload();
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      if (!page.querySelector("#results")) return showSilence();
      swapIn(page);
      one("#results").removeAttribute("aria-busy");
      [isLoading, pulse] = [false, /"(.*)"/.exec(response.headers.get("Server-Timing") ?? "")?.[1]];
    }, pauseMs);
  };

  /** Back undoes a whole word, not each of its letters. */
  const go = (address: string, field: EventTarget | null, pauseMs = 0): void =>
    load(pauseMs, () => {
      const isSameStep = (field !== null && field === typingIn) || address === location.pathname + location.search;
      history[isSameStep ? "replaceState" : "pushState"](null, "", address);
      typingIn = field;
      one("#results").setAttribute("aria-busy", "true");
    });
  const submit = (field: EventTarget | null, pauseMs = 0): void => {
    const query = String(queryOf(form));
    go(location.pathname + (query && `?${query}`), field, pauseMs);
    scrollTo(0, 0);
  };
  const fillForm = (search: string): void => {
    const query = new URLSearchParams(search);
    for (const field of all<HTMLInputElement>("#q, #choices [name]")) field.value = query.get(field.name) ?? "";
  };

  addEventListener("input", ({ target }) => {
    if (!(target instanceof HTMLInputElement)) submit(null);
    else if (isWorthSearching(box.value) && !isHalfTyped(target)) submit(target, TYPING_MS);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit(document.activeElement);
  });
  addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest(".chart a, #reset a, #further");
    if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    fillForm(link.search);
    go(link.pathname + link.search, null);
  });
  addEventListener("popstate", () => {
    typingIn = null;
    fillForm(location.search);
    load();
  });
  narrow.addEventListener("click", () => narrow.setAttribute("aria-expanded", String(narrow.ariaExpanded !== "true")));
  [narrow.hidden, one("#apply").hidden] = [false, true];

  const listen = async (): Promise<void> => {
    const now = await (await fetch("pulse")).text();
    // Hits that move while they are read would only annoy, and a search can be slow.
    if (now !== pulse && !isLoading && (!box.value || pulse === undefined)) load();
  };
  const beat = (): number =>
    setTimeout(() => (document.hidden ? beat() : listen().catch(showSilence).finally(beat)), PULSE_MS);
  beat();
}
