import { join } from "node:path";
import { asNumber, asText, type JsonObject, type RowState } from "@turnkeep/core";
import type { ReadEvent } from "../../input.js";
import type { ReadCache } from "../../read-cache.js";
import type { Agent } from "../agent.js";
import type { LogFile } from "../log-file.js";
import { Answer, objectOf, SessionOut, spelled, timeOf } from "../rows.js";
import { FOLDERS } from "./files.js";
import { Inheritance } from "./inheritance.js";
import { addToAnswer, continues, inputOf, isOfAnswer, markerOf, resultOf } from "./items.js";
import { type Entry, isBareHeader, Rollout } from "./rollout.js";
import { States } from "./states.js";

const KNOWN_RECORDS = [
  ...["session_meta", "response_item", "event_msg", "turn_context", "compacted", "world_state", "state"],
  ...["inter_agent_communication", "inter_agent_communication_metadata", "token_usage_record"],
  ...["retained_context", "security_risk_score"],
];
const HIDDEN_ITEMS = [
  ...["message", "ghost_snapshot", "world_state", "additional_tools", "configuration_update"],
  ...["compaction", "compaction_summary", "context_compaction"],
];
const COUNTERS = {
  input_tokens: "input_tokens",
  output_tokens: "output_tokens",
  cache_read_tokens: "cached_input_tokens",
  reasoning_tokens: "reasoning_output_tokens",
};

const spawnerOf = ({ parent_thread_id, source }: JsonObject): string | undefined =>
  asText(parent_thread_id ?? objectOf(objectOf(objectOf(source).subagent).thread_spawn).parent_thread_id);

interface Survey {
  header: JsonObject;
  isSubagent: boolean;
  states: States;
  /** The records up to this place are the parent's. */
  inherited: number;
}

async function survey(rollout: Rollout): Promise<Survey> {
  const states = new States();
  let header: JsonObject | undefined;
  let inheritance: Inheritance | undefined;
  for await (const entry of rollout.entries()) {
    // A copy of the parent's turns brings the parent's header along.
    if (entry.type === "session_meta" && !header) {
      header = entry.payload;
      // A fork keeps its copy: the user saw those turns in it, and went on from them.
      if (spawnerOf(header) ?? objectOf(header.source).subagent) inheritance = new Inheritance(header);
    }
    inheritance?.survey(entry);
    states.survey(entry, inheritance !== undefined);
  }
  return { header: header ?? {}, isSubagent: inheritance !== undefined, states, inherited: inheritance?.end ?? 0 };
}

function readHeader(out: SessionOut, header: JsonObject): void {
  const spawner = spawnerOf(header);
  out.linkTo(spawner ?? asText(header.forked_from_id), spawner ? "_delegate_from" : "_branched_from");
  const { cwd, git, model_provider, timestamp } = header;
  Object.assign(out.fields, {
    started_at: timeOf(timestamp),
    cwd: asText(cwd),
    git_branch: asText(objectOf(git).branch),
    billing_provider: asText(model_provider),
  });
}

const usageOf = ({ type, payload }: Entry): JsonObject | undefined =>
  type === "event_msg" && payload.type === "token_count" && payload.info
    ? objectOf(objectOf(payload.info).total_token_usage)
    : undefined;

/** Codex keeps running totals, which go on from `inheritedUsage`. */
function readFacts({ fields }: SessionOut, entry: Entry, inheritedUsage: JsonObject): void {
  const { type, payload } = entry;
  if (type === "turn_context") fields.model = asText(payload.model) ?? fields.model;
  if (type === "event_msg" && payload.type === "thread_name_updated") fields.title = asText(payload.thread_name);
  const usage = usageOf(entry);
  if (!usage) return;
  for (const [ours, theirs] of Object.entries(COUNTERS)) {
    const [total, before = 0] = [asNumber(usage[theirs]), asNumber(inheritedUsage[theirs])];
    if (total !== undefined) fields[ours] = total < before ? total : total - before;
  }
}

async function* read(log: LogFile, cache: ReadCache): AsyncGenerator<ReadEvent> {
  const rollout = await Rollout.of(log, cache);
  const { header, isSubagent, states, inherited } = await survey(rollout);
  const out = new SessionOut(0);
  readHeader(out, header);
  let inheritedUsage: JsonObject = {};
  let open: { answer: Answer; state: RowState; time: number | undefined } | undefined;
  const flush = (): ReadEvent[] => {
    const [done, row] = [open, open?.answer.row];
    open = undefined;
    // Reasoning that is only encrypted leaves nothing to show.
    return done && row && (row.content || row.tool_calls || row.reasoning) ? [out.row(row, done.state, done.time)] : [];
  };

  for await (const entry of rollout.entries()) {
    const { at, type, payload, time } = entry;
    if (at <= inherited) {
      inheritedUsage = usageOf(entry) ?? inheritedUsage;
      continue;
    }
    if (!KNOWN_RECORDS.includes(type)) log.noteUnknown(type);
    readFacts(out, entry, inheritedUsage);
    // The model writing the summary, which the compaction's own record has.
    if (entry.metadata.compaction_output) continue;

    const [state, isItem] = [states.of(at), type === "response_item"];
    const row = markerOf(entry) ?? inputOf(entry, isSubagent) ?? (isItem ? resultOf(payload) : undefined);
    if (row) yield* [...flush(), out.row(row, state, time)];
    else if (isItem && isOfAnswer(payload)) {
      if (open && !(open.state === state && continues(open.answer, payload))) yield* flush();
      open ??= { answer: new Answer(), state, time };
      addToAnswer(open.answer, payload);
    } else if (isItem && !HIDDEN_ITEMS.includes(spelled(payload.type))) log.noteUnknown(payload.type);
  }
  yield* [...flush(), ...out.end(asText(header.id), "codex")];
  const base = asText(objectOf(header.history_base).thread_id);
  if (base && !isSubagent)
    yield { type: "warning", text: `its earlier turns are not in it, but in the log of ${base}.` };
  for (const text of rollout.warnings) yield { type: "warning", text };
}

export const codex: Agent = {
  name: "codex",
  folders: (env, userHome) => FOLDERS.map((name) => join(env.CODEX_HOME || join(userHome, ".codex"), name)),
  recognises: (record) => (record.type === "session_meta" && "payload" in record) || isBareHeader(record),
  read,
};
