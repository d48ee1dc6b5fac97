import { readConversations } from "../packages/readers/src/index.js";

export function textInput(text, size = 4096) {
  return {
    name: "input",
    async *text() {
      for (let at = 0; at < text.length; at += size) yield text.slice(at, at + size);
    },
  };
}

/** All that a reader yields, with each session's rows under `messages`. */
export async function readAll(input) {
  const [rows, heads, warnings] = [new Map(), [], []];
  for await (const event of readConversations(input)) {
    if (event.type === "rows") {
      if (!rows.has(event.key)) rows.set(event.key, []);
      for (const row of event.rows) rows.get(event.key).push(row);
    } else if (event.type === "session") heads.push(event);
    else if (event.type === "warning") warnings.push(event.text);
  }
  return { sessions: heads.map(({ key, session }) => ({ ...session, messages: rows.get(key) ?? [] })), warnings };
}
