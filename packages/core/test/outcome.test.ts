import { expect, it } from "vitest";
import { call, result, user } from "../../../testing/homes.js";
import { snapshotOf } from "../../../testing/snapshots.js";

async function outcomeOf(row) {
  const entries = [];
  for await (const page of (await snapshotOf([user("go"), call("c"), row])).transcript()) entries.push(...page);
  return entries.at(-1).outcome;
}

it.each([
  ["done", { output: "Exit code 1", exit_code: 0, error: null }],
  ["done", { content: '{"error": "in a file"}' }],
  ["done", { output: "", exit_code: 1, exit_code_meaning: "No matches found (not an error)" }],
  ["failed", { output: "", exit_code: 2, error: null }],
  ["failed", { error: "File not found" }],
  ["failed", { success: false }],
  ["failed", { before: "x".repeat(500), error: "no", after: "x".repeat(500) }],
  ["failed", { results: [{ task_index: 0, status: "failed" }] }],
  ["interrupted", { results: [{ task_index: 0, status: "interrupted" }] }],
  ["failed", { results: [{ url: "https://example.com", content: "", error: "Not found" }] }],
  [
    "partly failed",
    {
      results: [
        { task_index: 0, status: "error" },
        { task_index: 1, status: "completed" },
      ],
    },
  ],
  [
    "partly failed",
    {
      results: [
        { url: "https://example.com", content: "text" },
        { url: "https://example.org", error: "Not found" },
      ],
    },
  ],
  ["interrupted", { results: ["completed", "interrupted"].map((status, task_index) => ({ task_index, status })) }],
  ["done", { results: [{ job: "nightly", status: "error" }] }],
  ["failed", '{"exit_code": 1}\n\n[A hint for the model]'],
  ["failed", "Error executing tool 'terminal': boom"],
  ["rejected", { output: "", exit_code: -1, error: "BLOCKED: User denied.", status: "blocked" }],
  ["interrupted", { output: "half\n[Command interrupted]", exit_code: 130 }],
  ["interrupted", "[Tool execution cancelled — terminal was skipped due to user interrupt]"],
  [undefined, "Exit code 1"],
])("finds %s in Hermes' result %j", async (outcome, content) => {
  expect(await outcomeOf(result("c", typeof content === "string" ? content : JSON.stringify(content)))).toBe(outcome);
});

it("believes the outcome that a log states, whatever the result says", async () => {
  expect(await outcomeOf(result("c", '{"error":"x"}', { display_metadata: { outcome: "done" } }))).toBe("done");
  expect(await outcomeOf(result("c", "ok", { display_metadata: '{"outcome":"rejected"}' }))).toBe("rejected");
});

it.each([
  ["failed", { type: "tool_result", tool_use_id: "c", content: "no", is_error: true }],
  ["done", { type: "tool_result", tool_use_id: "c", content: '{"error":"x"}' }],
  ["failed", { type: "tool-result", toolCallId: "c", output: { type: "error-text", value: "no" } }],
  ["rejected", { type: "tool-result", toolCallId: "c", output: { type: "execution-denied" } }],
])("finds %s in an SDK's block", async (outcome, block) => {
  expect(await outcomeOf(user([block]))).toBe(outcome);
});
