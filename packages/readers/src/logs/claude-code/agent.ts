import { basename, join } from "node:path";
import { asText, type JsonObject } from "@turnkeep/core";
import type { ReadEvent } from "../../input.js";
import type { ReadCache } from "../../read-cache.js";
import type { Agent } from "../agent.js";
import type { LogFile } from "../log-file.js";
import { spelled } from "../rows.js";
import { askParentLog } from "./parent-log.js";
import { Thread } from "./thread.js";
import { isLinked } from "./tree.js";

const SOURCE = "claude-code";
const KNOWN_TYPES = new Set(
  "user assistant system attachment progress summary custom-title ai-title file-history-snapshot queue-operation permission-mode last-prompt".split(
    " ",
  ),
);

/** Sorts records into the main conversation and its subagents, which older versions keep in the same file. */
class Threads {
  readonly main = new Thread(0);
  readonly subagents = new Map<string, Thread>();
  readonly #byUuid = new Map<string, Thread>();

  of(record: JsonObject): Thread {
    if (!record.isSidechain) return this.main;
    const uuid = asText(record.uuid) ?? "";
    const name = asText(record.agentId);
    let thread = name
      ? this.subagents.get(name)
      : (this.#byUuid.get(uuid) ?? this.#byUuid.get(asText(record.parentUuid) ?? ""));
    if (!thread) {
      thread = new Thread(this.subagents.size + 1);
      this.subagents.set(name ?? uuid, thread);
    }
    if (!name) this.#byUuid.set(uuid, thread);
    return thread;
  }
}

async function* read(log: LogFile, cache: ReadCache): AsyncGenerator<ReadEvent> {
  const threads = new Threads();
  const { main } = threads;
  const ids = new Set<string>();
  const titles: JsonObject[] = [];
  for await (const entry of log.records()) {
    const { record } = entry;
    if (!KNOWN_TYPES.has(spelled(record.type))) log.noteUnknown(record.type);
    if (record.customTitle || record.aiTitle || record.type === "summary") titles.push(record);
    if (asText(record.sessionId)) ids.add(String(record.sessionId));
    if (isLinked(record)) threads.of(record).survey(entry);
  }
  // A resumed log opens with records of the session that it came from, and a summary may be that of any other.
  const { path } = log.input;
  const fileName = basename(path ?? "", ".jsonl");
  const id = ids.has(fileName) || ids.size === 0 ? fileName : [...ids].at(-1);
  const isSubagentFile = main.tree.isEmpty && threads.subagents.size > 0;
  const isTakenBack = (isSubagentFile && path && id && (await askParentLog(path, id, cache))) || main.judgeSubagents();
  for await (const entry of log.records())
    if (isLinked(entry.record)) yield* threads.of(entry.record).read(entry, isTakenBack);

  const named =
    titles.findLast((record) => record.customTitle) ??
    titles.findLast((record) => record.aiTitle || main.isKept(spelled(record.leafUuid)));
  main.out.fields.title = asText(named?.customTitle ?? named?.aiTitle ?? named?.summary);
  yield* main.out.end(id, SOURCE);
  for (const [name, { out }] of threads.subagents) {
    out.linkTo(id, "_delegate_from");
    yield* out.end(`agent-${name}-${id}`, SOURCE);
  }
}

export const claudeCode: Agent = {
  name: "claude",
  folders: (env, userHome) => [join(env.CLAUDE_CONFIG_DIR || join(userHome, ".claude"), "projects")],
  companions: (path) => [join(path.replace(/\.jsonl$/, ""), "subagents")],
  recognises: (record) =>
    typeof record.type === "string" &&
    ["sessionId", "parentUuid", "leafUuid", "isSnapshotUpdate"].some((key) => key in record),
  read,
};
