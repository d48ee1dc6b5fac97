/** The demo's coding agents. The conversations are invented, and each is written as its agent would write it. */
import type { JsonObject } from "@turnkeep/core";

interface Turn {
  prompt: string;
  command: string;
  output: string;
  answer: string;
}

const PROJECT = "/srv/shop";

const PROXY: Turn[] = [
  {
    prompt: "Large exports fail after exactly a minute. Is that an nginx timeout?",
    command: "grep -rn proxy_read deploy/",
    output: "deploy/shop.conf:14:    proxy_read_timeout 60s;",
    answer:
      "Yes. nginx waits 60 seconds for the first byte, and the export sends none until it is done.\n\nStreaming the rows fixes that for any size.",
  },
  {
    prompt: "Stream it, then.",
    command: "npm test -- export",
    output: "12 passed",
    answer: "The export now streams, and its first byte leaves after 40 ms.",
  },
];

const DEPLOY: Turn[] = [
  {
    prompt: "Did last night's deploy go well?",
    command: "tail -n 1 /var/log/nginx/error.log",
    output: "[warn] upstream timeout while reading from 127.0.0.1:3000",
    answer: "One request was cut off during the restart. There has been no error since.",
  },
];

const RENAME: Turn[] = [
  {
    prompt: "How many files still say basket instead of cart?",
    command: "grep -rl basket src | wc -l",
    output: "3",
    answer: "Three files do.",
  },
];

/** Gives each record of a log a later time than the one before. */
function clockFrom(day: number): () => string {
  let count = 0;
  return () => new Date(Date.UTC(2026, 2, day, 10, 0, 7 * count++)).toISOString();
}

function claudeLog(sessionId: string, turns: Turn[]): JsonObject[] {
  const now = clockFrom(5);
  const messages = turns.flatMap(({ prompt, command, output, answer }, at): JsonObject[] => [
    { role: "user", content: prompt },
    {
      role: "assistant",
      id: `call-${at}`,
      content: [{ type: "tool_use", id: `tool-${at}`, name: "Bash", input: { command } }],
    },
    { role: "user", content: [{ type: "tool_result", tool_use_id: `tool-${at}`, content: output }] },
    { role: "assistant", id: `answer-${at}`, content: [{ type: "text", text: answer }] },
  ]);
  const records = messages.map((message, at) => ({
    ...{ type: message.role, uuid: `record-${at}`, parentUuid: at > 0 ? `record-${at - 1}` : null },
    ...{ sessionId, cwd: PROJECT, timestamp: now(), message },
  }));
  return [...records, { type: "ai-title", aiTitle: "Exports time out behind the proxy", sessionId }];
}

function codexLog(id: string, turns: Turn[]): JsonObject[] {
  const now = clockFrom(6);
  const items = turns.flatMap(({ prompt, command, output, answer }, at): JsonObject[] => [
    { type: "message", role: "user", content: [{ type: "input_text", text: prompt }] },
    { type: "function_call", name: "exec_command", call_id: `tool-${at}`, arguments: JSON.stringify({ cmd: command }) },
    { type: "function_call_output", call_id: `tool-${at}`, output },
    { type: "message", role: "assistant", content: [{ type: "output_text", text: answer }] },
  ]);
  return [
    { timestamp: now(), type: "session_meta", payload: { id, cwd: PROJECT } },
    ...items.map((payload) => ({ timestamp: now(), type: "response_item", payload })),
  ];
}

function piLog(id: string, turns: Turn[]): JsonObject[] {
  const now = clockFrom(7);
  const messages = turns.flatMap(({ prompt, command, output, answer }, at): JsonObject[] => [
    { role: "user", content: prompt },
    { role: "assistant", content: [{ type: "toolCall", id: `tool-${at}`, name: "bash", arguments: { command } }] },
    { role: "toolResult", toolCallId: `tool-${at}`, toolName: "bash", content: [{ type: "text", text: output }] },
    { role: "assistant", content: [{ type: "text", text: answer }] },
  ]);
  return [
    { type: "session", version: 3, id, timestamp: now(), cwd: PROJECT },
    ...messages.map((message, at) => ({
      type: "message",
      id: `e${at}`,
      parentId: at > 0 ? `e${at - 1}` : null,
      timestamp: now(),
      message,
    })),
  ];
}

const [CLAUDE, CODEX, PI] = ["7c1de305", "019cc2a4", "b48e61f2"].map(
  (start) => `${start}-0000-4000-8000-000000000000`,
) as [string, string, string];

/** By their paths below a user's home. */
export const demoLogs = (): Record<string, JsonObject[]> => ({
  [`.claude/projects/-srv-shop/${CLAUDE}.jsonl`]: claudeLog(CLAUDE, PROXY),
  [`.codex/sessions/2026/03/06/rollout-2026-03-06T10-00-00-${CODEX}.jsonl`]: codexLog(CODEX, DEPLOY),
  [`.pi/agent/sessions/--srv-shop--/2026-03-07T10-00-00-000Z_${PI}.jsonl`]: piLog(PI, RENAME),
});

export const DEMO_PHRASES = ["nginx", "timeout"];
