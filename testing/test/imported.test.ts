// A conversation from another agent goes on with the profile's own model, on every surface.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { LOGS } from "../agent-logs.js";
import { OWNER, PLATFORMS, startBot } from "../bots.js";
import { hermesHome, tempDir } from "../homes.js";
import { startModel } from "../model.js";
import { turnkeep } from "../programs.js";
import { connect } from "../rpc-client.js";

const model = await startModel();

async function imported(log, home) {
  const file = join(tempDir(), "log.jsonl");
  writeFileSync(file, log.lines.join(""));
  expect(await turnkeep(home, ["sessions", "import", file, "--yes"])).toMatchObject({ status: 0 });
  return JSON.parse((await turnkeep(home, ["sessions", "list", "--json"])).stdout)[0].id;
}

const SURFACES = {
  chat: (home, id, prompt) => turnkeep(home, ["chat", "--resume", id], { input: `${prompt}\n` }),
  async rpc(home, id, prompt) {
    const { call, turn } = await connect(home);
    const { session_id, info } = await call("session.resume", { session_id: id });
    expect(info.model).toBe("echo");
    await turn(session_id, prompt);
  },
  async bot(home, id, prompt) {
    const { ask } = await startBot(PLATFORMS[0], await PLATFORMS[0].open(), home);
    for (const text of [`/resume ${id}`, prompt]) await ask(text, { user: OWNER });
  },
};

describe.each(Object.keys(LOGS))("a conversation of %s", (agent) => {
  it.each([
    ["chat", tempDir],
    ["rpc", hermesHome],
    ["bot", tempDir],
  ])("goes on in the %s with the profile's model, which is charged for it", async (surface, newHome) => {
    const [home, log] = [model.configure({}, newHome()), new LOGS[agent]()];
    log.prompt("first");
    log.answer("looking", "c1");
    const prompt = `cached ${agent} ${surface}`;
    await SURFACES[surface](home, await imported(log, home), prompt);
    const request = model.requests.at(-1);
    expect(request).toMatchObject({ model: "echo", prompt });
    expect(JSON.stringify(request.messages)).toMatch(/first.*looking.*a\.txt/);

    const [{ id }] = JSON.parse((await turnkeep(home, ["sessions", "list", "--json"])).stdout);
    const snapshot = JSON.parse((await turnkeep(home, ["save", "json", "-", "--session", id])).stdout);
    expect(snapshot.session_model_usage.find((usage) => usage.model === "echo")).toMatchObject({
      input_tokens: 2,
      cache_read_tokens: 5,
      output_tokens: 3,
    });
  });
});

it("sends another agent's calls in the form that endpoints ask for", async () => {
  const [home, log, call_id] = [model.configure(), new LOGS.codex(), `call_${"a".repeat(24)}|fc_${"b".repeat(48)}`];
  log.prompt("patch it");
  log.item({ type: "custom_tool_call", call_id, name: "files.apply patch", input: "*** Begin Patch" });
  log.item({ type: "custom_tool_call_output", call_id, output: "done" });
  await SURFACES.chat(home, await imported(log, home), "go on");
  const [, { tool_calls }, { tool_call_id }] = model.requests.at(-1).messages;
  expect(tool_call_id).toMatch(/^\w{1,40}$/);
  expect(tool_calls).toEqual([
    {
      id: tool_call_id,
      type: "function",
      function: { name: "files_apply_patch", arguments: '{"input":"*** Begin Patch"}' },
    },
  ]);
});
