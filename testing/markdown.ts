// Reads a Markdown transcript back into what was said and done.

/**
 * Each prompt, each stretch of an answer, each notice and each use of a tool, in order, as `{ role, text }`. A use's
 * text is its line and its body. Reasoning, summaries and subagents are left out.
 */
export function itemsIn(markdown) {
  const items = [];
  const folds = [];
  let [speaker, item, fence] = [];
  for (const line of markdown.split("\n")) {
    const isMarkup =
      !fence && /^(?:## \w+ · |<\/?(?:details|summary|blockquote)>|---$|\*\*(?:Compacted|Context cl))/.test(line);
    fence = fence ? (line === fence ? undefined : fence) : /^`{3,}/.exec(line)?.[0];
    const isLeftOut = folds.includes("other");
    if (line.startsWith("<summary>") && isMarkup) {
      const kind = line.startsWith("<summary><b>")
        ? "use"
        : /^<summary>(?:Ran|Read|Edited|Searched|Used|Updated|Started)\b/.test(line)
          ? "run"
          : "other";
      folds.push(kind);
      if (kind === "use" && !isLeftOut) items.push({ role: "use", text: line });
    } else if (line === "</details>" && isMarkup) folds.pop();
    else if (isLeftOut) continue;
    else if (isMarkup) speaker = /^## (\w+)/.exec(line)?.[1].toLowerCase() ?? speaker;
    else if (folds.at(-1) === "use") items.at(-1).text += `\n${line}`;
    else if (speaker || item || line.startsWith("> **")) {
      const isNotice = line.startsWith("> **") || (item?.role === "notice" && line.startsWith(">"));
      if (item?.role === "notice" && !isNotice) item = undefined;
      if (!speaker && !isNotice) continue;
      if (!item || line.startsWith("> **")) items.push({ role: isNotice ? "notice" : speaker, text: "" });
      item = items.at(-1);
      // Two spaces at the end of a line are Markdown's line break.
      item.text += `${(isNotice ? line.slice(2) : line).replace(fence ? "" : / {2}$/, "")}\n`;
    }
    if (isMarkup) item = undefined;
  }
  return items.map(({ role, text }) => ({ role, text: text.trim() })).filter(({ text }) => text);
}
