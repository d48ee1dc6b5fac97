/** This runs before anything is drawn, so that a page never flashes in the other theme. */
const KEY = "turnkeep-theme";
const root = document.documentElement;

// A browser may refuse storage to a file, and the theme then lasts until the page is closed.
try {
  const theme = localStorage.getItem(KEY);
  if (theme) root.dataset.theme = theme;
  new MutationObserver(() => localStorage.setItem(KEY, root.dataset.theme ?? "")).observe(root, {
    attributeFilter: ["data-theme"],
  });
} catch {}
