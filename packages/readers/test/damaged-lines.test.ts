import { describe, expect, it } from "vitest";
import { LOGS, storyOf } from "../../../testing/agent-logs.js";
import { readAll, textInput } from "../../../testing/reading.js";
import { recordsOnDamagedLine } from "../src/logs/damaged-lines.js";

const read = (lines) => readAll(textInput(lines.join("")));

describe.each(Object.keys(LOGS))("a log of %s", (agent) => {
  const { lines } = storyOf(agent);
  const damaged = (at, change) => lines.with(at, change(lines[at]));

  it.each([
    ["two records on a line", 3, (line) => line.trimEnd()],
    ["a cut record in front of one", 3, (line) => line.slice(0, 60) + line],
    ["NUL bytes in front of one", 3, (line) => "\0".repeat(99) + line],
    ["a cut record in front of its first", 0, (line) => line.slice(0, 30) + line],
    ["NUL bytes in front of its first", 0, (line) => "\0".repeat(99) + line],
  ])("loses nothing to %s, and names the line", async (_, at, change) => {
    expect(await read(damaged(at, change))).toEqual({
      sessions: (await read(lines)).sessions,
      warnings: [`kept the whole records on damaged lines: ${at + 1}.`],
    });
  });
});

describe("a damaged line", () => {
  const inner = { type: "user", uuid: "inner", message: { content: 'a "{" and \\', list: [{ type: "text" }] } };
  const record = { type: "progress", sessionId: "s", data: { message: inner }, quote: JSON.stringify(inner) };

  it.each([0, 1])("gives the whole records beside one that is cut anywhere, and none of its parts (%i)", (indent) => {
    const text = JSON.stringify(record, null, indent).replace(/\n/g, "");
    for (let cut = 1; cut < text.length; cut++) {
      const start = text.slice(0, cut);
      expect(recordsOnDamagedLine(start)).toEqual([]);
      expect(recordsOnDamagedLine(text + start + text)).toEqual([record, record]);
    }
  });
});
