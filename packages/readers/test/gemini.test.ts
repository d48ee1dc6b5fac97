import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { writeGemini } from "../../../testing/agent-formats.js";
import { fileAt } from "../../../testing/agent-homes.js";
import { GeminiLog } from "../../../testing/agent-logs.js";
import { tempDir } from "../../../testing/homes.js";
import { readAll, readHome, textInput } from "../../../testing/reading.js";
import { fileInput } from "../src/index.js";

function turns(...prompts) {
  const log = new GeminiLog({ sessionId: "log00000" });
  for (const prompt of prompts) {
    log.prompt(prompt);
    log.answer("ok");
  }
  return log;
}
async function read({ lines }, home = tempDir()) {
  writeGemini(home, lines);
  return (await readHome("gemini", home))[0];
}
const promptsIn = async (log) => (await read(log)).said.filter((row) => /^.?user \w/.test(row));
const LAST_TURN = [
  ["user", "again"],
  ["gemini", "ok"],
];

describe("the turns that a compaction copies", () => {
  it("stand once, also where the line that removes their originals is lost", async () => {
    const log = turns("again", "again");
    log.compact("so far", LAST_TURN);
    log.records.push({ $set: { lastUpdated: "" } });
    log.prompt("again");
    for (const lines of [log.lines, log.lines.filter((line) => !line.includes("$patch"))])
      expect(await promptsIn({ lines })).toEqual(["~user again", "~user again", "user again"]);
  });

  it("are undone by a rewind into them, after any number of compactions", async () => {
    const log = turns("again", "again");
    log.compact("so far", LAST_TURN);
    log.rewind(log.compact("further", LAST_TURN)[0]);
    expect(await promptsIn(log)).toEqual(["~user again", "-user again"]);
  });
});

it("undoes nothing by a rewind that only drops a notice, or whose target is lost", async () => {
  const log = turns("one");
  log.rewind(log.message("info", "Update available").id);
  log.records.push({ $rewindTo: "lost" });
  expect((await read(log)).said).toEqual(["user one", "assistant ok", "info Update available"]);
});

it("archives what a new list of all messages leaves out", async () => {
  const log = turns("one", "two");
  log.records.push({ $set: { messages: log.records.filter(({ id }) => id).slice(2) } });
  expect(await promptsIn(log)).toEqual(["~user one", "user two"]);
});

it("shows what was typed, and a shell escape as a notice", async () => {
  const log = turns();
  log.message("user", [{ text: "<session_context>memory</session_context>" }]);
  log.message("user", [{ text: "see @a" }, { text: "\n--- Content from referenced files ---" }, { text: "its text" }]);
  log.message("user", [{ text: "a long template" }], { displayContent: [{ text: "/review" }] });
  log.message(
    "user",
    "I ran the following shell command:\n```sh\necho \\`a\\`\n```\n\nThis produced the following result:\n```\nb\n```",
  );
  expect((await read(log)).said).toEqual(["user see @a", "user /review", "shell $ echo `a`\nb"]);
});

it.each([
  ["done", "a", { output: "<untrusted_context>\nOutput: a\nProcess Group PGID: 7\n</untrusted_context>" }],
  [
    "done",
    "a\nExit Code: 1",
    { output: "Output: a\nExit Code: 1\nProcess Group PGID: 7", resultDisplay: "a\nExit Code: 1" },
  ],
  ["failed", "a\nExit Code: 1", { output: "Output: a\nExit Code: 1\nProcess Group PGID: 7", resultDisplay: "a" }],
  [
    "done",
    "a",
    {
      output: "Output: a\nError: (none)\nExit Code: 0\nSignal: (none)\nBackground PIDs: (none)\nProcess Group PGID: 7",
    },
  ],
  ["failed", "no", { output: "no", status: "error" }],
  ["rejected", "User denied execution.", { output: "User denied execution.", status: "cancelled" }],
  ["interrupted", "Cancelled", { output: "Cancelled", status: "cancelled" }],
])("gives the outcome %s and the output %j", async (outcome, content, fields) => {
  const log = turns();
  log.answer("", "c", { name: "run_shell_command", ...fields });
  expect((await read(log)).messages[1]).toMatchObject({ content, display_metadata: { outcome } });
});

it("makes a large output whole from the screen, or else from its file", async () => {
  const [log, home, whole] = [turns(), tempDir(), "x".repeat(200)];
  const output =
    "Output too large. Showing first 1 and last 1 characters. For full output see: /elsewhere/c.txt\nx...x";
  log.answer("", "c1", { output, resultDisplay: whole });
  log.answer("", "c2", { output });
  fileAt(join(home, ".gemini/tmp/app/tool-outputs/session-log00000/c.txt"), whole);
  expect((await read(log, home)).said.filter((row) => row.startsWith("tool"))).toEqual([
    `tool ${whole}`,
    `tool ${whole}`,
  ]);
});

it.each([{ agentId: "child" }, { args: { prompt: "task" }, status: "cancelled" }])(
  "follows a subagent's call, told by %j",
  async (fields) => {
    const [parent, child, home] = [turns("one"), new GeminiLog({ sessionId: "child", kind: "subagent" }), tempDir()];
    parent.prompt("delegate");
    parent.answer("", "c1", fields);
    child.start = 50;
    child.prompt("task");
    child.answer("", "c2", { name: "complete_task", args: { result: { response: "report" } } });
    writeGemini(home, child.lines, "log00000/child.jsonl");
    const look = async () => (await read(parent, home)) && (await readHome("gemini", home))[1];
    const before = await look();
    expect(before).toMatchObject({ cwd: "/app", config: { _delegate_from: "log00000", _delegate_call: "c1" } });
    expect([before.said[0], before.said.at(-1)]).toEqual(["delegation task", "assistant report"]);
    parent.rewind();
    const after = await look();
    expect([after.said[0], after.stamps[0] === before.stamps[0]]).toEqual(["-delegation task", false]);
  },
);

it.each([0, 2])(
  "reads an older session that is one document, until a resume has carried it over (%i)",
  async (indent) => {
    const [log, home] = [turns("one"), tempDir()];
    const document = JSON.stringify(
      { ...log.records[0], messages: log.records.filter(({ id }) => id), summary: "One" },
      null,
      indent,
    );
    const path = writeGemini(home, [document], "session-2026-01-01T00-00-log00000.json");
    expect(await readHome("gemini", tempDir(), { GEMINI_CLI_HOME: home })).toMatchObject([
      { title: "One", said: ["user one", "assistant ok"] },
    ]);
    for (const input of [fileInput(path), textInput(document)])
      expect((await readAll(input)).sessions).toMatchObject([{ source: "gemini" }]);
    writeGemini(home, [document.slice(0, -20)], "session-2026-01-01T00-00-log00000.json");
    await expect(readHome("gemini", home)).rejects.toThrow("cut off");
    writeGemini(home, log.lines);
    expect(await readHome("gemini", home)).toHaveLength(1);
  },
);

it("keeps the whole records on a damaged line", async () => {
  const { lines } = turns("one");
  const damaged = await read({ lines: lines.map((line) => line.slice(0, 20) + line) });
  expect(damaged.said).toEqual(["user one", "assistant ok"]);
});
