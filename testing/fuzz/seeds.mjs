// A small sound file of each shape that the readers know, as its list of records.
const TIME = "2026-05-01T09:30:00.250Z";
const text = (words, type = "text") => ({ type, text: words });

const messages = [
  { id: 1, role: "user", content: "old", timestamp: 10.5, active: 0, compacted: 1 },
  { role: "user", content: "[CONTEXT COMPACTION] summary", timestamp: 11, display_metadata: { model_only: false } },
  {
    role: "user",
    content: [text("Größe 🐋"), { type: "image_url", image_url: { url: "data:image/png;base64,AA==" } }],
  },
  { role: "user", content: [{ type: "image", source: { media_type: "image/png", data: "AA==" } }] },
  {
    role: "assistant",
    reasoning: "hm",
    reasoning_details: [1],
    tool_calls: [{ id: "c", type: "function", function: { name: "terminal", arguments: '{"command":"ls"}' } }],
  },
  { role: "tool", tool_call_id: "c", name: "terminal", content: '{"output":"a"}', token_count: 3 },
];
const short = [{ role: "user", content: "hi" }];
const head = { id: "s", source: "cli", title: "T", model: "m", started_at: 10, input_tokens: 5, model_config: "{}" };
const parent = { id: "p", started_at: 1, ended_at: 9, end_reason: "compression", messages: short };

const linked = (records, link) =>
  records.map((record, at) => ({ ...link(`n${at}`, at === 0 ? null : `n${at - 1}`), timestamp: TIME, ...record }));

const typed = (content, more = {}) => ({ type: "user", message: { role: "user", content }, ...more });
const claudeImage = { type: "image", source: { media_type: "image/png", data: "AA==" } };
const claude = linked(
  [
    typed("hi", { cwd: "/a", gitBranch: "main" }),
    {
      type: "assistant",
      message: {
        id: "m1",
        model: "m",
        stop_reason: "tool_use",
        usage: { input_tokens: 1, output_tokens: 2 },
        content: [
          { type: "thinking", thinking: "hm" },
          text("so"),
          { type: "tool_use", id: "c", name: "Bash", input: { command: "ls" } },
        ],
      },
    },
    typed([{ type: "tool_result", tool_use_id: "c", content: [text("a"), claudeImage], is_error: true }]),
    typed([text("<command-name>/x</command-name>"), { type: "image", source: { url: "a.png" } }]),
    { type: "system", subtype: "compact_boundary", compactMetadata: { preservedSegment: { headUuid: "n0" } } },
    typed([text("summary")], { isCompactSummary: true }),
    { type: "queue-operation", operation: "enqueue", content: "also" },
    { type: "queue-operation", operation: "remove", reason: "absorbed_mid_turn" },
    typed([{ type: "document", source: { type: "base64", media_type: "application/pdf", data: "AA==" } }]),
    { type: "last-prompt", rewound: true, leafUuid: "n1" },
    { type: "cost-state", startTime: 1, modelUsage: { m: { inputTokens: 9, costUSD: 0.1 } } },
    { type: "attachment", attachment: { type: "queued_command", prompt: "next" } },
    typed("task", { isSidechain: true, agentId: "a" }),
    { type: "summary", summary: "T", leafUuid: "n1" },
  ],
  (uuid, parentUuid) => ({ uuid, parentUuid, sessionId: "s" }),
);

const item = (payload) => ({ type: "response_item", payload });
const event = (type, fields) => ({ type: "event_msg", payload: { type, ...fields } });
const prompt = (...content) => item({ type: "message", role: "user", content });
const codex = [
  { type: "session_meta", timestamp: TIME, payload: { id: "s", cwd: "/a", forked_from_id: "p", git: { branch: "b" } } },
  { type: "turn_context", payload: { model: "m" } },
  prompt(text("hi", "input_text"), { type: "input_image", image_url: "data:image/png;base64,AA==" }),
  item({ type: "reasoning", summary: [text("hm")], content: [text("hm")] }),
  item({ type: "message", role: "assistant", content: [text("so", "output_text")] }),
  item({ type: "function_call", name: "shell", call_id: "c", arguments: "{}" }),
  item({ type: "function_call_output", call_id: "c", output: { content: [text("a")] } }),
  { type: "event_msg", payload: { type: "token_count", info: { total_token_usage: { input_tokens: 3 } } } },
  { type: "token_usage_record", payload: { thread_id: "s", model: "m", usage: { input_tokens: 3 } } },
  event("item_completed", { item: { id: "d", aggregated_output: "abc" } }),
  item({ type: "function_call", name: "write_stdin", call_id: "e", arguments: '{"session_id":1}' }),
  item({ type: "function_call_output", call_id: "d", output: "a…1 chars truncated…c" }),
  event("task_started", { turn_id: "t", turn_attribution: { parent_turn_id: "u" } }),
  event("entered_review_mode", { target: { instructions: "check" }, user_facing_hint: "check" }),
  { type: "realtime_item", payload: { role: "user", text: "hello" } },
  { type: "compacted", payload: { message: "summary" } },
  prompt(text("oops", "input_text")),
  { type: "event_msg", payload: { type: "thread_rolled_back", num_turns: 1 } },
];

const said = (role, more) => ({ type: "message", message: { role, ...more } });
const pi = [
  { type: "session", id: "s", timestamp: TIME, cwd: "/a", parentSession: "1_p.jsonl" },
  ...linked(
    [
      said("user", { content: [text("hi"), { type: "image", mimeType: "image/png", data: "AA==" }] }),
      said("assistant", {
        model: "m",
        errorMessage: "stopped",
        usage: { input: 1, cost: { total: 0.5 } },
        content: [{ type: "thinking", thinking: "hm" }, text("so"), { type: "toolCall", id: "c", name: "bash" }],
      }),
      said("toolResult", { toolCallId: "c", toolName: "bash", content: [text("a")] }),
      said("bashExecution", { command: "ls", output: "a" }),
      { type: "compaction", summary: "summary", firstKeptEntryId: "n1" },
      { type: "compaction", summary: "summary", retainedTail: [{ role: "user" }], usage: { input: 1 } },
      { type: "context_edit", targetId: "n1", replacement: null },
      { type: "custom_message", display: true, content: "note" },
      { type: "session_info", name: "T" },
    ],
    (id, parentId) => ({ id, parentId }),
  ),
];

export const SEEDS = {
  snapshot: [
    { ...head, parent_session_id: "p", turnkeep: { version: 1, redacted: true }, ancestors: [parent], messages },
  ],
  export: [parent, { ...head, parent_session_id: "p", messages }],
  save: [{ model: "m", session_id: "", session_start: TIME, system_prompt: "Be brief.", messages: short }],
  desktop: [{ exported_at: TIME, session_id: "s", title: "T", session: { cwd: "/a" }, messages: short }],
  envelope: [{ sessions: [{ id: "s", messages: short }], profile: "work" }],
  lineage: [[{ id: "s", messages: short, segments: [parent, { id: "s", parent_session_id: "p", messages: short }] }]],
  gateway: [{ role: "session_meta", model: "m", platform: "telegram", timestamp: TIME }, ...short],
  claude,
  codex,
  pi,
};
