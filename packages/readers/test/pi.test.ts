import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { fileAt, sessionOf } from "../../../testing/agent-homes.js";
import { LOGS } from "../../../testing/agent-logs.js";
import { tempDir } from "../../../testing/homes.js";

function twoTurns() {
  const log = new LOGS.pi();
  for (const answer of ["one", "two"]) {
    log.prompt("go");
    log.answer(answer);
  }
  return log;
}
const statesOf = async (log) => (await sessionOf(log)).said.map((row) => row.split(" ")[0]).join(" ");

describe("pi's newer records", () => {
  it("give no warning, and no row of the system prompt", async () => {
    const log = twoTurns();
    log.link("message", { message: { role: "system", content: "Be brief.", sections: {} } });
    for (const type of ["usage", "context_edit", "active_tools_change"]) log.link(type, {});
    const { said, warnings } = await sessionOf(log);
    expect(warnings).toEqual([]);
    expect(said).toEqual(["live user go", "live assistant one", "live user go", "live assistant two"]);
  });

  it.each([
    [[], "archived archived archived archived live"],
    [["system", "user", "assistant"], "archived archived live live live"],
  ])("keep the turns live that a compaction holds as copies: %j", async (roles, states) => {
    const log = twoTurns();
    log.link("label", {});
    log.link("compaction", { summary: "so far", retainedTail: roles.map((role) => ({ role })) });
    expect(await statesOf(log)).toBe(states);
  });

  it("archive a message while an edit takes it out of the context, and keep its words", async () => {
    const log = twoTurns();
    log.link("context_edit", { targetId: "e2", replacement: null });
    expect(await statesOf(log)).toBe("live archived live live");
    log.link("context_edit", { targetId: "e2", replacement: "shorter" });
    expect((await sessionOf(log)).said[1]).toBe("live assistant one");
  });

  it("undo what a last `leaf` entry goes back past", async () => {
    const log = twoTurns();
    log.link("leaf", { targetId: "e2" });
    expect(await statesOf(log)).toBe("live live undone undone");
  });
});

describe("a pi log", () => {
  it("has a skill as the command that was typed", async () => {
    const log = new LOGS.pi();
    const skill = '<skill name="tides" location="/skills/tides.md">\nRead the table.\n</skill>';
    for (const text of [skill, `${skill}\n\nfor Dover`, `Why ${skill}`]) log.prompt(text);
    const { messages } = await sessionOf(log);
    expect(messages.map(({ content }) => content)).toEqual(["/skill:tides", "/skill:tides for Dover", `Why ${skill}`]);
  });

  it("never reads a file that it names as a whole output, and says that only the end is there", async () => {
    const fullOutputPath = fileAt(join(tempDir(), "pi-bash-1.log"), "private");
    const log = new LOGS.pi();
    log.link("message", { message: { role: "toolResult", content: "end", details: { fullOutputPath } } });
    log.link("message", {
      message: { role: "bashExecution", command: "ls", output: "end", truncated: true, fullOutputPath },
    });
    expect((await sessionOf(log)).said).toEqual([
      "live tool end",
      "live shell $ ls\nend\n\n[pi kept only the end of this output in its log.]",
    ]);
  });

  it("has its latest name as the title, or none", async () => {
    const log = twoTurns();
    expect((await sessionOf(log)).title).toBeUndefined();
    for (const name of ["Old", "New"]) log.link("session_info", { name });
    expect((await sessionOf(log)).title).toBe("New");
  });
});

describe("pi's usage", () => {
  const usage = { input: 1, output: 2, cacheRead: 3, cacheWrite: 4, cost: { total: 0.5 } };
  const answer = (log, model) => log.link("message", { message: { role: "assistant", model, provider: "p", usage } });
  const paid = (model, times) => ({
    ...{ model, billing_provider: "p", api_call_count: times, input_tokens: times, output_tokens: 2 * times },
    ...{ cache_read_tokens: 3 * times, cache_write_tokens: 4 * times, estimated_cost_usd: times / 2 },
  });

  it("counts undone turns, summaries and work beside the conversation, for each model", async () => {
    const log = new LOGS.pi();
    log.prompt("mistake");
    answer(log, "small");
    log.rewind();
    log.link("model_change", { provider: "p", modelId: "large" });
    log.link("branch_summary", { summary: "so far", usage });
    log.link("compaction", { summary: "so far", usage, retainedTail: [{ role: "assistant", usage }] });
    log.link("message", { message: { role: "toolResult", usage } });
    log.link("usage", { provider: "p", model: "small", usage });
    expect(await sessionOf(log)).toMatchObject({
      estimated_cost_usd: 2.5,
      session_model_usage: [paid("small", 2), paid("large", 3)],
    });
  });

  it("leaves out what a fork has copied from its parent", async () => {
    const log = new LOGS.pi();
    log.records[0].parentSession = "/sessions/2025_parent.jsonl";
    log.start = -60;
    answer(log, "small");
    log.start = 0;
    answer(log, "large");
    const fork = await sessionOf(log);
    expect(fork).toMatchObject({ parent_session_id: "parent", session_model_usage: [paid("large", 1)] });
    expect(fork.messages).toHaveLength(2);
  });
});
