import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { assistant, tempDir, user } from "../../../testing/homes.js";
import { readAll, textInput } from "../../../testing/reading.js";
import { ForeignFileError, fileInput, MAX_NESTING, MAX_RECORD_SIZE } from "../src/index.js";

const M = [user("hi"), assistant("hello")];
const json = JSON.stringify;
const START = "2026-05-01T09:30:00.250000";
const STARTED = new Date(2026, 4, 1, 9, 30, 0, 250).getTime() / 1000;

function fileWith(bytes, name = "file.json") {
  const path = join(tempDir(), name);
  writeFileSync(path, bytes);
  return fileInput(path);
}

describe("Hermes' shapes", () => {
  it.each([
    [
      "an early save",
      json({ model: "m", session_start: START, messages: M }),
      { id: expect.stringMatching(/^import_/), started_at: STARTED },
    ],
    ["a CLI save", json({ model: "m", session_id: "s", session_start: START, messages: M }), { id: "s" }],
    [
      "a desktop save",
      json({ model: "m", session_id: "", session_start: "", system_prompt: "Be brief.", messages: M }),
      { system_prompt: "Be brief." },
    ],
    [
      "a session object",
      json({ messages: M, id: "s", started_at: 1.25, last_active: 5, newer: [1] }, null, 2),
      { started_at: 1.25, newer: [1] },
    ],
    [
      "a session log",
      json({ session_id: "s", platform: "cli", last_updated: START, tools: [{}], messages: M }),
      { source: "cli" },
    ],
    [
      "a gateway transcript",
      [{ role: "session_meta", model: "m", platform: "telegram" }, ...M].map((line) => json(line)).join("\r\n"),
      { id: "s", source: "telegram" },
    ],
    [
      "a desktop export",
      json({ exported_at: "x", session_id: "s", title: "T", session: { cwd: "/a" }, messages: M }),
      { id: "s", title: "T", cwd: "/a" },
    ],
    ["an envelope", json({ sessions: [{ id: "s", messages: M }], profile: "work" }), { id: "s" }],
    ["a bare list", json([{ id: "s", messages: M }]), { id: "s" }],
    ["a lineage", json({ id: "s", messages: [...M, ...M], segments: [{ id: "s", messages: M }] }), { id: "s" }],
  ])("reads %s", async (_, text, session) => {
    expect((await readAll(fileWith(text, "s.jsonl"))).sessions).toMatchObject([{ ...session, messages: M }]);
  });

  it("puts each value in its stored spelling", async () => {
    const calls = [{ name: "terminal", arguments: "{}" }];
    const message = assistant("\ud83d", {
      tool_calls: json(calls),
      reasoning_details: [1],
      codex_message_items: "[2]",
      active: true,
      timestamp: START,
    });
    const { sessions } = await readAll(textInput(json({ id: 7, model_config: { a: 1 }, messages: [message] })));
    expect(sessions).toMatchObject([{ id: "7", model_config: '{"a":1}', started_at: STARTED }]);
    expect(sessions[0].messages).toEqual([
      assistant("\ufffd", {
        tool_calls: calls,
        reasoning_details: "[1]",
        codex_message_items: "[2]",
        active: 1,
        timestamp: STARTED,
      }),
    ]);
  });

  it("reads a role however it is cased or padded, and keeps one that it does not know", async () => {
    const { sessions } = await readAll(textInput(json({ id: "s", messages: [{ role: " User" }, { role: "Critic" }] })));
    expect(sessions[0].messages).toEqual([{ role: "user" }, { role: "Critic" }]);
  });

  it("reads gzip and a byte order mark, and keeps U+2028 and U+FEFF inside text", async () => {
    const text = `\ufeff${json({ id: "s", messages: [user("\ufeffa\u2028b")] })}\n`;
    expect((await readAll(fileWith(gzipSync(text)))).sessions[0].messages).toEqual([user("\ufeffa\u2028b")]);
  });

  it("reads any JSON alike, wherever the chunks break", async () => {
    await fc.assert(
      fc.asyncProperty(fc.jsonValue(), fc.integer({ min: 1, max: 9 }), fc.nat(2), async (value, size, indent) => {
        const text = json({ other: value, messages: [user("a", { other: value })], id: "s" }, null, indent);
        const [session] = (await readAll(textInput(text, size))).sessions;
        expect(json([session.other, session.messages[0].other])).toBe(json([value, value]));
      }),
      { seed: 4, numRuns: 300 },
    );
  });
});

describe("bad input", () => {
  const whole = json({ id: "s", messages: M }, null, 1);

  it("refuses a file that is cut anywhere", async () => {
    for (let length = 1; length < whole.length; length++) {
      await expect(readAll(textInput(whole.slice(0, length)))).rejects.toThrow(/^input, line \d+: .*cut off/);
    }
  });

  it.each([
    ['{"messages":[\n{"role":"user"},\n{"content":"x"}],"id":"s"}', /line 3: in session 's', message 2 has no 'role'/],
    ['{"id":"s","input_tokens":99999999999999999999,"messages":[]}', /session 's'.*'input_tokens'/],
    ['{"id":"s","messages":[{"role":"user","timestamp":"soon"}]}', /'timestamp'/],
    ['{"id":"s","messages":[{"role":"user","active":2}]}', /'active'/],
    ['{"id":"s","messages":"none"}', /no list of 'messages'/],
    ['{"id":"s","turnkeep":{"version":3},"messages":[]}', /version 3.*Update turnkeep/],
    ['{"id":"s","messages":[]}\n{"id":"s","messages":[]}', /line 2: .*earlier in this file/],
    ['{"id":"s","messages":[]}\n{"name":"x"}', /line 2: this is no session/],
    ['{"id":"s",\n"messages":[{"role":user}]}', /line 2: .*not valid JSON/],
    [" \n", /input is empty/],
    ["\0\0\0", /line 1: this is not JSON/],
    ['{"index":1,"text":"hi","role":"user"}', /only the user's prompts/],
  ])("names the place in %s", async (text, message) => {
    await expect(readAll(textInput(text))).rejects.toThrow(message);
  });

  it.each(["[]", "[1]", '{"name":"x"}'])("knows %j for a foreign file", async (text) => {
    await expect(readAll(textInput(text))).rejects.toThrow(ForeignFileError);
  });

  it("names a wrong encoding and a cut gzip", async () => {
    await expect(readAll(fileWith(Buffer.from(json({ model: "Größe", messages: M }), "latin1")))).rejects.toThrow(
      /not UTF-8/,
    );
    await expect(readAll(fileWith(gzipSync(whole).subarray(0, -4)))).rejects.toThrow(/cut or damaged gzip/);
  });

  it("takes nesting up to the limit, and none past it", async () => {
    const nested = (depth) =>
      textInput(`{"id":"s","messages":[{"role":"user","content":${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}}]}`);
    expect((await readAll(nested(MAX_NESTING))).sessions).toHaveLength(1);
    await expect(readAll(nested(MAX_NESTING + 1))).rejects.toThrow(/nests deeper than the limit of 128/);
  });

  it("takes a message up to the limit, and none past it", async () => {
    const sized = (size) =>
      textInput(`{"id":"s","messages":[${json(user("x".repeat(size - json(user("")).length)))}]}`, 1 << 20);
    expect((await readAll(sized(MAX_RECORD_SIZE))).sessions).toHaveLength(1);
    await expect(readAll(sized(MAX_RECORD_SIZE + 1))).rejects.toThrow(/larger than the limit/);
  });
});
