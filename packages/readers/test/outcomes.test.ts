import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { fileAt, rolloutIn, sessionOf } from "../../../testing/agent-homes.js";
import { idAt, LOGS } from "../../../testing/agent-logs.js";
import { tempDir } from "../../../testing/homes.js";

const outcomeIn = async (log) => (await sessionOf(log)).messages.at(-1).display_metadata.outcome;
const configOf = async (path) => JSON.parse((await sessionOf(path)).model_config);

describe("a call's outcome", () => {
  it.each([
    ["done", "Exit code 1", false],
    ["done", "The user doesn't want to proceed", false],
    ["failed", "Exit code 1", true],
    ["rejected", "The user doesn't want to proceed with this tool use.", true],
    ["rejected", "No.", true, { toolDenialKind: "permission-rule" }],
    ["interrupted", "[Request interrupted by user for tool use]", true],
    ["interrupted", "half", false, { toolUseResult: { interrupted: true } }],
  ])("is %s for Claude Code's %j with the error flag %s", async (outcome, content, is_error, fields = {}) => {
    const log = new LOGS.claude();
    log.link("user", {
      message: { content: [{ type: "tool_result", tool_use_id: "c", content, is_error }] },
      ...fields,
    });
    expect(await outcomeIn(log)).toBe(outcome);
  });

  it.each([
    ["done", "Exit code: 0\nWall time: 1 seconds\nOutput:\nExit code: 1\nWall time: 1\nOutput:\naborted by user"],
    ["done", "Wall time: 1 seconds\nProcess running with session ID 4\nOutput:\n", { status: "failed" }],
    ["failed", "Chunk ID: a\nWall time: 1 seconds\nProcess exited with code 3\nOutput:\n"],
    ["failed", "Wall time: 0 seconds\nOutput:\nExit code: 1\nWall time: 0 seconds\nOutput:\nno patch"],
    ["failed", '{"output":"","metadata":{"exit_code":2}}'],
    ["failed", "apply_patch verification failed: no such line"],
    ["failed", "no luck", { result: { isError: true } }],
    ["rejected", "exec command rejected by user"],
    ["rejected", "no", { status: "declined" }],
    ["interrupted", "Wall time: 2 seconds\naborted by user"],
  ])("is %s for Codex's %j", async (outcome, output, event = {}) => {
    const log = new LOGS.codex();
    log.item({ type: "function_call_output", call_id: "c", output });
    log.event("item_completed", { item: { id: "c", ...event } });
    expect(await outcomeIn(log)).toBe(outcome);
  });

  it.each([
    ["done", "Command exited with code 1", false],
    ["failed", "Command aborted\n\nCommand exited with code 1", true],
    ["interrupted", "half\n\nCommand aborted", true],
    ["rejected", "Tool execution was blocked", true],
  ])("is %s for pi's %j", async (outcome, content, isError) => {
    const log = new LOGS.pi();
    log.link("message", { message: { role: "toolResult", toolCallId: "c", content, isError } });
    expect(await outcomeIn(log)).toBe(outcome);
  });
});

describe("a subagent names the call that started it", () => {
  it("in Claude Code, by its task or by the note beside its log", async () => {
    const [folder, parent] = [tempDir(), new LOGS.claude()];
    parent.prompt("go");
    parent.delegate("other");
    const path = fileAt(
      join(folder, "log/subagents/agent-a.jsonl"),
      parent.delegate("task", { agentId: "a" }).lines.join(""),
    );
    fileAt(join(folder, "log.jsonl"), parent.lines.join(""));
    expect(await configOf(path)).toEqual({ _delegate_from: "log", _delegate_call: "c2" });
    fileAt(path.replace(".jsonl", ".meta.json"), '{"toolUseId":"inner","parentAgentId":"b"}');
    expect(await configOf(path)).toEqual({ _delegate_from: "agent-b-log", _delegate_call: "inner" });
  });

  it("in Codex", async () => {
    const [root, parent] = [tempDir(), new LOGS.codex({ id: idAt(0) })];
    const child = new LOGS.codex({ id: idAt(20), parent_thread_id: idAt(0) });
    child.turn(21, "task", "report");
    parent.item({ type: "function_call_output", call_id: "c", output: JSON.stringify({ agent_id: idAt(20) }) });
    rolloutIn(root, parent);
    expect(await configOf(rolloutIn(root, child))).toEqual({ _delegate_from: idAt(0), _delegate_call: "c" });
  });
});

it.each([
  [[], "The context was cleared."],
  [["<command-name>/clear</command-name>"], "/clear"],
])("marks once where Claude Code's context was cleared (%j)", async (commands, words) => {
  const log = new LOGS.claude();
  log.prompt("old");
  log.leaf = null;
  for (const text of [...commands, "new"]) log.prompt(text);
  expect((await sessionOf(log)).said).toEqual(["archived user old", `live context_cleared ${words}`, "live user new"]);
});
