const FILTERS = ["Prompts", "Answers", "Tools", "Reasoning", "Notices", "Archived"]
  .map(
    (name) => `<label><input type="checkbox" name="${name.toLowerCase()}" checked autocomplete="off">${name}</label>`,
  )
  .join("");

const KEYS = [
  ["/", "Search"],
  ["n N", "Next, previous match"],
  ["j k", "Next, previous message"],
  ["J K", "Next, previous prompt"],
  ["o", "Fold or unfold this message"],
  ["e", "Fold or unfold everything"],
  ["c", "Copy this prompt, answer or result"],
  ["t", "Light or dark"],
  ["?", "This list"],
]
  .map(([keys = "", action]) => `<dt>${keys.replace(/\S+/g, "<kbd>$&</kbd>")}</dt><dd>${action}</dd>`)
  .join("");

/** The controls. They stay hidden until the script has brought them to life, and it fills in the outline. */
export const NAVIGATION = `<nav id="controls" aria-label="Transcript" hidden>
<div role="search"><input id="query" type="search" placeholder="Search" aria-label="Search" autocomplete="off">
<output id="matches"></output><button id="previous" aria-label="Previous match">↑</button><button id="next" aria-label="Next match">↓</button>
<button id="sieve" aria-expanded="false" aria-controls="filters">Filters</button><button id="menu" aria-expanded="false" aria-controls="panel">Outline</button></div>
<button id="filtered" hidden></button><div id="filters" role="group" aria-label="Show">${FILTERS}</div>
<div id="panel"><ol id="outline" aria-label="Prompts"></ol>
<div class="actions"><button id="unfold">Unfold all</button><button id="theme">Theme</button><button id="help">Keys</button></div></div>
<div id="status" role="status"></div></nav><dialog id="zoom" aria-label="Enlarged image"></dialog>
<dialog id="keys" aria-label="Keyboard shortcuts"><dl>${KEYS}</dl><button id="close">Close</button></dialog>\n`;
