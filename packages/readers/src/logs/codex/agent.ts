import { join } from "node:path";
import { asNumber, asText, type JsonObject, type RowState } from "@turnkeep/core";
import type { ReadEvent } from "../../input.js";
import type { Agent } from "../agent.js";
import type { LogFile } from "../log-file.js";
import { Answer, objectOf, SessionOut, spelled, summaryRow, timeOf } from "../rows.js";
import { addToAnswer, continues, isOfAnswer, promptOf, resultOf } from "./items.js";

const KNOWN_RECORDS = [
  "session_meta",
  "response_item",
  "event_msg",
  "turn_context",
  "compacted",
  "world_state",
  "state",
];
const HIDDEN_ITEMS = ["message", "ghost_snapshot", "world_state", "compaction", "compaction_summary"];

const isBareHeader = (record: JsonObject): boolean =>
  !("type" in record) && ["id", "timestamp", "instructions"].every((key) => key in record);

/** Early logs have no wrapper around their header and items. */
function unwrap(record: JsonObject): { type: string; payload: JsonObject } {
  if ("payload" in record) return { type: spelled(record.type), payload: objectOf(record.payload) };
  return {
    type: isBareHeader(record) ? "session_meta" : (asText(record.record_type) ?? "response_item"),
    payload: record,
  };
}

/** The first pass: line → state. */
async function surveyStates(log: LogFile): Promise<(line: number) => RowState> {
  const prompts: number[] = [];
  let compactions: number[] = [];
  const rolledBack: [from: number, to: number][] = [];
  for await (const { line, record } of log.records()) {
    const { type, payload } = unwrap(record);
    if (type === "compacted") compactions.push(line);
    if (type === "response_item" && promptOf(payload)) prompts.push(line);
    if (type !== "event_msg" || payload.type !== "thread_rolled_back") continue;
    const [from] = prompts.splice(Math.max(0, prompts.length - (asNumber(payload.num_turns) ?? 0)));
    if (from === undefined) continue;
    while ((rolledBack.at(-1)?.[0] ?? 0) > from) rolledBack.pop();
    rolledBack.push([from, line]);
    compactions = compactions.filter((compaction) => compaction < from);
  }
  // Asked in the order of the lines, so ranges that have passed are dropped.
  rolledBack.reverse();
  return (line) => {
    while ((rolledBack.at(-1)?.[1] ?? line) < line) rolledBack.pop();
    if ((rolledBack.at(-1)?.[0] ?? line + 1) <= line) return "undone";
    return line < (compactions.at(-1) ?? 0) ? "archived" : "live";
  };
}

/** Returns whether this is a subagent's log. */
function readHeader(out: SessionOut, header: JsonObject): boolean {
  const { subagent } = objectOf(header.source);
  const spawner = asText(header.parent_thread_id ?? objectOf(objectOf(subagent).thread_spawn).parent_thread_id);
  out.linkTo(spawner ?? asText(header.forked_from_id), spawner ? "_delegate_from" : "_branched_from");
  const { cwd, git, model_provider, timestamp } = header;
  Object.assign(out.fields, {
    started_at: timeOf(timestamp),
    cwd: asText(cwd),
    git_branch: asText(objectOf(git).branch),
    billing_provider: asText(model_provider),
  });
  return Boolean(spawner ?? subagent);
}

function readUsage(out: SessionOut, event: JsonObject): void {
  const total = objectOf(objectOf(event.info).total_token_usage);
  const names = {
    input_tokens: "input_tokens",
    output_tokens: "output_tokens",
    cache_read_tokens: "cached_input_tokens",
    reasoning_tokens: "reasoning_output_tokens",
  };
  for (const [ours, theirs] of Object.entries(names)) out.fields[ours] = asNumber(total[theirs]) ?? out.fields[ours];
}

async function* read(log: LogFile): AsyncGenerator<ReadEvent> {
  const stateAt = await surveyStates(log);
  const out = new SessionOut(0);
  let id: string | undefined;
  let isSubagent = false;
  let open: { answer: Answer; state: RowState; time: number | undefined } | undefined;
  const flush = (): ReadEvent[] => {
    const [done, row] = [open, open?.answer.row];
    open = undefined;
    // Reasoning that is only encrypted leaves nothing to show.
    return done && row && (row.content || row.tool_calls || row.reasoning) ? [out.row(row, done.state, done.time)] : [];
  };

  for await (const { line, record } of log.records()) {
    const { type, payload } = unwrap(record);
    const [state, time] = [stateAt(line), timeOf(record.timestamp)];
    if (!KNOWN_RECORDS.includes(type)) log.noteUnknown(type);
    // A fork repeats its parent's header after its own.
    if (type === "session_meta" && id === undefined) [id, isSubagent] = [asText(payload.id), readHeader(out, payload)];
    if (type === "turn_context") out.fields.model = asText(payload.model) ?? out.fields.model;
    if (type === "event_msg" && payload.type === "token_count") readUsage(out, payload);
    // Its replacement_history repeats old prompts, and is left out.
    if (type === "compacted") yield* [...flush(), out.row(summaryRow(asText(payload.message) ?? ""), state, time)];
    if (type !== "response_item") continue;

    const [prompt, result] = [promptOf(payload), resultOf(payload)];
    if (prompt || result)
      yield* [
        ...flush(),
        out.row(result ?? { ...prompt, display_kind: isSubagent ? "delegation" : undefined }, state, time),
      ];
    else if (isOfAnswer(payload)) {
      if (open && !(open.state === state && continues(open.answer, payload))) yield* flush();
      open ??= { answer: new Answer(), state, time };
      addToAnswer(open.answer, payload);
    } else if (!HIDDEN_ITEMS.includes(spelled(payload.type))) log.noteUnknown(payload.type);
  }
  yield* [...flush(), ...out.end(id, "codex")];
}

export const codex: Agent = {
  name: "codex",
  folders: (env, userHome) =>
    ["sessions", "archived_sessions"].map((name) => join(env.CODEX_HOME || join(userHome, ".codex"), name)),
  recognises: (record) => (record.type === "session_meta" && "payload" in record) || isBareHeader(record),
  read,
};
