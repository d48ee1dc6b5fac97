import { AGENTS, ReadCache, readConversations } from "../packages/readers/src/index.js";

export function textInput(text, size = 4096) {
  return {
    name: "input",
    async *text() {
      for (let at = 0; at < text.length; at += size) yield text.slice(at, at + size);
    },
  };
}

/** All that a reader yields, with each session's rows under `messages`. */
export const readAll = (input) => collect(readConversations(input));

async function collect(events) {
  const [rows, heads, warnings] = [new Map(), [], []];
  for await (const event of events) {
    if (event.type === "rows") {
      if (!rows.has(event.key)) rows.set(event.key, []);
      for (const row of event.rows) rows.get(event.key).push(row);
    } else if (event.type === "session") heads.push(event);
    else if (event.type === "warning") warnings.push(event.text);
  }
  return { sessions: heads.map(({ key, session }) => ({ ...session, messages: rows.get(key) ?? [] })), warnings };
}

const markOf = ({ active, compacted }) => (active ? "" : compacted ? "~" : "-");

/** All that an agent keeps in a user's home, piece by piece. `said` has "kind content", after "~" if archived or "-" if undone. */
export async function readHome(name, home, env = {}) {
  const [cache, sessions] = [new ReadCache(), []];
  for (const holding of AGENTS.find((agent) => agent.name === name).holdings(env, home)) {
    for await (const piece of holding.pieces(cache)) {
      const found = await collect(piece.events());
      for (const session of found.sessions) {
        const said = session.messages.map((row) => `${markOf(row)}${row.display_kind ?? row.role} ${row.content}`);
        const config = JSON.parse(session.model_config ?? "{}");
        sessions.push({ ...session, said, config, warnings: found.warnings, stamps: [holding.stamp, piece.stamp] });
      }
    }
  }
  return sessions;
}
