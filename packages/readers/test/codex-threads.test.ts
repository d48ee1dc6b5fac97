import { describe, expect, it } from "vitest";
import { rolloutIn, sessionOf } from "../../../testing/agent-homes.js";
import { idAt, LOGS } from "../../../testing/agent-logs.js";
import { tempDir } from "../../../testing/homes.js";

const PARENT = idAt(0);
const answersIn = async (path) => (await sessionOf(path)).said.filter((row) => row.includes(" assistant "));
const receipt = (log, fields) =>
  log.item({ type: "function_call_output", call_id: "c", output: JSON.stringify(fields) });

describe("a Codex subagent", () => {
  function family(header = {}) {
    const parent = new LOGS.codex({ id: PARENT, ...header });
    parent.turn(1, "first", "one");
    const child = new LOGS.codex({ id: idAt(20), parent_thread_id: PARENT });
    child.turn(21, "task", "report");
    return { parent, child, root: tempDir() };
  }

  it.each([
    ["the result that started it", (parent) => receipt(parent, { agent_id: idAt(20) })],
    ["an item", (parent) => parent.event("item_completed", { item: { agent_thread_id: idAt(20) } })],
    ["its turn, as a review does", (parent) => parent.event("task_started", { turn_id: idAt(21) })],
    ["the turn that it names", (_, child) => Object.assign(child.records[2].payload, { root_turn_id: idAt(10) })],
  ])("is undone with the turn that started it, told by %s", async (_, link) => {
    const { parent, child, root } = family();
    parent.turn(10, "delegate", "waiting");
    link(parent, child);
    const path = rolloutIn(root, child);
    rolloutIn(root, parent);
    expect(await answersIn(path)).toEqual(["live assistant report"]);
    parent.rewind();
    rolloutIn(root, parent);
    expect(await sessionOf(path)).toMatchObject({
      said: ["undone delegation task", "undone assistant report"],
      input_tokens: 10,
    });
  });

  it("is undone by a revert, and so is its own subagent", async () => {
    const { parent, child, root } = family({ history_mode: "paginated" });
    const history_base = { thread_id: PARENT, end_ordinal_exclusive: parent.records.length };
    parent.turn(10, "delegate", "waiting");
    receipt(parent, { agent_id: idAt(20) });
    receipt(child, { agent_id: idAt(30) });
    const grandchild = new LOGS.codex({ id: idAt(30), parent_thread_id: idAt(20) });
    grandchild.turn(31, "part", "detail");
    rolloutIn(root, parent, { isPacked: true, folder: "archived_sessions" });
    rolloutIn(root, new LOGS.codex({ ...parent.header, history_base }), { suffix: `_${idAt(40)}` });
    expect(await answersIn(rolloutIn(root, child))).toEqual(["undone assistant report"]);
    expect(await answersIn(rolloutIn(root, grandchild))).toEqual(["undone assistant detail"]);
  });

  it("loses only the task of the turn that was rolled back", async () => {
    const { parent, child, root } = family();
    receipt(parent, { agent_id: idAt(20) });
    parent.turn(25, "ask again", "waiting");
    receipt(parent, { submission_id: idAt(26) });
    parent.rewind();
    child.turn(26, "second task", "second");
    child.turn(40, "a task that the parent does not name", "third");
    rolloutIn(root, parent);
    expect(await answersIn(rolloutIn(root, child))).toEqual([
      "live assistant report",
      "undone assistant second",
      "live assistant third",
    ]);
  });

  it("stays where its parent is missing, or names it as its own parent", async () => {
    const { child, root } = family();
    const path = rolloutIn(root, child);
    expect(await answersIn(path)).toEqual(["live assistant report"]);
    rolloutIn(root, family({ parent_thread_id: idAt(20) }).parent);
    expect(await answersIn(path)).toEqual(["live assistant report"]);
  });

  it("looks for no parent outside its home, whatever the log names", async () => {
    const { parent, child, root } = family();
    receipt(parent, { agent_id: idAt(20) });
    parent.rewind();
    const elsewhere = rolloutIn(tempDir(), parent);
    for (const name of [PARENT, elsewhere]) {
      child.records[0].payload.parent_thread_id = name;
      expect(await answersIn(rolloutIn(root, child))).toEqual(["live assistant report"]);
    }
  });
});

describe("a Codex fork that only points to its parent's turns", () => {
  function forkOf(parent, second, word) {
    const { id, history_base } = parent.records[0].payload;
    const end_ordinal_exclusive = (history_base?.end_ordinal_exclusive ?? 0) + parent.records.length;
    const header = { id: idAt(second), forked_from_id: id, history_mode: "paginated" };
    const fork = new LOGS.codex({ ...header, history_base: { thread_id: id, end_ordinal_exclusive } });
    fork.turn(second + 1, "go", word);
    return fork;
  }
  const parent = new LOGS.codex({ id: PARENT, history_mode: "paginated" });
  parent.turn(1, "go", "shared");
  const fork = forkOf(parent, 10, "forked");
  const second = forkOf(fork, 20, "forked again");
  parent.turn(30, "go", "only in the parent");

  it("holds them up to where it left, through every generation", async () => {
    const root = tempDir();
    for (const log of [parent, fork]) rolloutIn(root, log, { isPacked: true });
    const path = rolloutIn(root, second);
    expect(await answersIn(path)).toEqual(["shared", "forked", "forked again"].map((text) => `live assistant ${text}`));
    expect(await sessionOf(path)).toMatchObject({ id: idAt(20), parent_session_id: idAt(10), warnings: [] });
  });

  it("names the log that is gone", async () => {
    expect(await sessionOf(rolloutIn(tempDir(), fork))).toMatchObject({
      said: ["live user go", "live assistant forked"],
      warnings: [expect.stringContaining(`${PARENT}, which is missing`)],
    });
  });
});

describe("Codex's usage", () => {
  const counts = (times) => ({
    ...{ input_tokens: 100 * times, cached_input_tokens: 60 * times, cache_write_input_tokens: 10 * times },
    ...{ output_tokens: 5 * times, reasoning_output_tokens: times },
  });
  const paid = (model, times) => ({
    ...{ model, input_tokens: 30 * times, cache_read_tokens: 60 * times, cache_write_tokens: 10 * times },
    ...{ output_tokens: 5 * times, reasoning_tokens: times },
  });
  /** A turn that cost `last`, after which the running total is `total`. Codex says that twice. */
  function turn(log, { turn_id, model = "small", total, last = 1, isRecorded = false }) {
    log.add({ type: "turn_context", payload: { turn_id, model } });
    log.prompt("go");
    log.item({ type: "message", role: "assistant", content: "done" });
    if (isRecorded) log.add({ type: "token_usage_record", payload: { model, usage: counts(last) } });
    const info = { total_token_usage: counts(total), last_token_usage: counts(last) };
    for (const _ of [1, 2]) log.event("token_count", { info });
  }
  const usageOf = async (source) => (await sessionOf(source)).session_model_usage;

  it.each([
    ["totals", []],
    ["records", [0, 1, 2]],
    ["both by turns", [1]],
  ])("keeps the kinds and the models apart, and counts an undone turn, from %s", async (_, recorded) => {
    const log = new LOGS.codex({ model_provider: "openai" });
    for (const [at, model] of ["small", "large", "small"].entries())
      turn(log, { model, total: at + 1, isRecorded: recorded.includes(at) });
    log.rewind();
    expect(await sessionOf(log)).toMatchObject({
      input_tokens: 90,
      session_model_usage: [{ ...paid("small", 2), billing_provider: "openai", api_call_count: 2 }, paid("large", 1)],
    });
  });

  it.each([
    ["lower", 1],
    ["higher", 9],
  ])("adds up a total that starts again, %s than it was", async (_, next) => {
    const log = new LOGS.codex();
    turn(log, { total: 3, last: 3 });
    turn(log, { total: next, last: next });
    expect(await usageOf(log)).toMatchObject([paid("small", 3 + next)]);
  });

  describe("in a fork", () => {
    const newFork = (header) => new LOGS.codex({ id: idAt(10), forked_from_id: PARENT, ...header });

    it.each([false, true])("leaves out a copy of older turns (with records: %s)", async (isRecorded) => {
      const fork = newFork();
      turn(fork, { turn_id: idAt(1), total: 4, last: 4, isRecorded });
      turn(fork, { turn_id: idAt(11), total: 5, isRecorded });
      expect(await usageOf(fork)).toMatchObject([paid("small", 1)]);
    });

    it("leaves out a copy whose turn ids are in the parent's log", async () => {
      const [root, parent, fork] = [tempDir(), new LOGS.codex({ id: PARENT }), newFork()];
      for (const log of [parent, fork]) turn(log, { turn_id: "old", total: 4, last: 4 });
      turn(fork, { turn_id: "new", total: 5 });
      rolloutIn(root, parent);
      expect(await usageOf(rolloutIn(root, fork))).toMatchObject([paid("small", 1)]);
    });

    it("leaves out a copy without turn ids, which was written all at once", async () => {
      const fork = newFork();
      turn(fork, { total: 4, last: 4 });
      for (const record of fork.records) record.timestamp = fork.records[0].timestamp;
      turn(fork, { total: 5 });
      expect(await usageOf(fork)).toMatchObject([paid("small", 1)]);
    });

    it("leaves out the turns that it only points to, with or without their log", async () => {
      const [root, parent] = [tempDir(), new LOGS.codex({ id: PARENT, history_mode: "paginated" })];
      turn(parent, { total: 4, last: 4 });
      const history_base = { thread_id: PARENT, end_ordinal_exclusive: parent.records.length };
      const fork = newFork({ history_mode: "paginated", history_base });
      turn(fork, { total: 5 });
      const path = rolloutIn(root, fork);
      expect(await usageOf(path)).toMatchObject([paid("small", 1)]);
      rolloutIn(root, parent);
      expect(await usageOf(path)).toMatchObject([paid("small", 1)]);
    });
  });
});
