import { text } from "./escape.js";

const HEADING = /^(?:@@|\*\*\* |diff |index |(?:---|\+\+\+) (?:[ab]?\/|[\w.-]+[./]))/;

const line = (kind: string, content: string): string => `<span class="${kind}">${text(content)}\n</span>`;
const block = (lines: string[]): string => `<pre class="diff"><code>${lines.join("")}</code></pre>`;

function kindOf(content: string): string {
  if (HEADING.test(content)) return "hunk";
  if (content.startsWith("+")) return "added";
  return content.startsWith("-") ? "removed" : "same";
}

/** A unified diff, or a patch in Codex's format. */
export function diff(patch: string): string {
  const lines = patch.replace(/\n$/, "").split("\n");
  return block(lines.map((content) => line(kindOf(content), content)));
}

/** A replacement as a diff. Only the lines that both sides begin and end with are matched, which takes linear time. */
export function replacement(before: string, after: string): string {
  const [old = [], next = []] = [before, after].map((side) => (side === "" ? [] : side.split("\n")));
  const shorter = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === next[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  return block([
    ...old.slice(0, head).map((content) => line("same", ` ${content}`)),
    ...old.slice(head, old.length - tail).map((content) => line("removed", `-${content}`)),
    ...next.slice(head, next.length - tail).map((content) => line("added", `+${content}`)),
    ...old.slice(old.length - tail).map((content) => line("same", ` ${content}`)),
  ]);
}
