import { describe, expect, it } from "vitest";
import { archived, assistant, call, result, summaryText, undone, user } from "../../../testing/homes.js";
import { all, at, snapshotAmong, T, textsOf, timed } from "./helpers.js";

const told = timed(user("one"), call("c"), result("c", "read"), assistant("1"), user("two"), assistant("2"));
const copy = told.filter(({ role, content }) => role !== "tool" && content);
const own = [at(110, user("mine")), at(111, assistant("yours"))];
const branch = (rows, more = { model_config: '{"_branched_from":"p"}' }) => ({
  id: "b",
  parent_session_id: "p",
  started_at: T + 100,
  rows,
  ...more,
});
const WHOLE = ["one", "c", "read", "1", "two", "2", "mine", "yours"];

describe("a branch", () => {
  it("stops where its copy stops", async () => {
    const snapshot = await snapshotAmong([{ id: "p", rows: told }], branch([...copy.slice(0, 2), ...own]));
    expect(await textsOf(snapshot)).toEqual(["one", "c", "read", "1", "mine", "yours"]);
    expect(await all(snapshot.rows(0))).toHaveLength(4);
  });

  it("has the calls of a last turn that got no answer, but none that came later", async () => {
    const rows = [...told.slice(0, 3), at(105, call("late")), at(106, result("late", "more"))];
    const snapshot = snapshotAmong([{ id: "p", rows }], branch([copy[0], ...own]));
    expect(await textsOf(snapshot)).toEqual(["one", "c", "read", "mine", "yours"]);
    const cutShort = snapshotAmong([{ id: "p", rows: told }], branch([copy[0], ...own]));
    expect(await textsOf(cutShort)).toEqual(["one", "mine", "yours"]);
  });

  it("is matched by its texts where an old release gave the copies new times", async () => {
    const rows = [...copy.map((row, n) => at(100.01 + n * 0.002, row)), at(100.05, user("one")), ...own];
    const snapshot = snapshotAmong([{ id: "p", end_reason: "branched", rows: told }], branch(rows, {}));
    expect(await textsOf(snapshot)).toEqual(WHOLE.toSpliced(6, 0, "one"));
  });

  it("hides a turn that the parent undid and Hermes revived, and keeps its rows", async () => {
    const summary = at(20, assistant(summaryText("So far.")));
    const parents = [
      { id: "o", end_reason: "compression", rows: told },
      { id: "p", parent_session_id: "o", rows: [summary, ...told.slice(4).map(undone)] },
    ];
    const snapshot = await snapshotAmong(parents, branch([...copy, summary, ...own]));
    expect(await textsOf(snapshot)).toEqual(["one", "c", "read", "1", "mine", "yours"]);
    expect(await all(snapshot.rows(0))).toHaveLength(7);
    expect(JSON.stringify(await all(snapshot.inherited.rows()))).not.toContain("two");
  });

  it("hides a revived turn in a branch of the branch too", async () => {
    const summary = at(20, assistant(summaryText("So far.")));
    const rows = [...copy, summary, ...own];
    const parents = [
      { id: "o", end_reason: "compression", rows: told },
      { id: "p", parent_session_id: "o", rows: [summary, ...told.slice(4).map(undone)] },
      branch(rows),
    ];
    const second = { id: "c", parent_session_id: "b", started_at: T + 200, model_config: '{"_branched_from":"b"}' };
    const snapshot = await snapshotAmong(parents, { ...second, rows });
    expect(await textsOf(snapshot)).toEqual(["one", "c", "read", "1", "mine", "yours"]);
    expect(JSON.stringify(await all(snapshot.inherited.rows()))).not.toContain("two");
  });

  describe.each([
    ["after a head", copy.slice(0, 2)],
    ["in the first row", []],
  ])("whose copy of a summary has a new time, %s", (_, head) => {
    const failed = at(3.5, user("failed"));
    const before = told.toSpliced(4, 0, failed).map(archived);

    it.each(["two", "failed\n\ntwo"])("draws on its parent when the summary's row holds %j", async (prompt) => {
      const context = (time) => [...head, at(time, user(`${summaryText("So far.")}\n\n${prompt}`)), told[5]];
      const parent = { id: "p", rows: [...before, ...context(20)] };
      const snapshot = await snapshotAmong([parent], branch([...context(100.004), at(100.05, user("two")), ...own]));
      expect(await textsOf(snapshot)).toEqual(WHOLE.toSpliced(4, 0, "failed").toSpliced(7, 0, "two"));
      expect(snapshot.counts).toMatchObject({ messages: 10, prompts: 5, compactions: 1 });
    });
  });

  it("hides a turn that was undone before the parent went on", async () => {
    const later = [at(8, user("three")), at(9, assistant("3"))];
    const parent = { id: "p", rows: [...told.slice(0, 4), ...told.slice(4).map(undone), ...later] };
    const texts = await textsOf(snapshotAmong([parent], branch([...copy, ...later])));
    expect(texts).toEqual(["one", "c", "read", "1", "three", "3"]);
  });

  it("keeps a turn that only its parent has undone since", async () => {
    const parent = { id: "p", rows: [...told.map(undone), at(200, user("elsewhere"))] };
    expect(await textsOf(snapshotAmong([parent], branch([...copy, ...own])))).toEqual(WHOLE);
  });

  it("loses the calls of an inherited turn that it undoes", async () => {
    const snapshot = snapshotAmong([{ id: "p", rows: told }], branch([...copy.map(undone), ...own]));
    expect(await textsOf(snapshot)).toEqual(["mine", "yours"]);
  });

  it("shows its own copy from where the parent no longer has it", async () => {
    const snapshot = snapshotAmong([{ id: "p", rows: told.slice(0, 4) }], branch([...copy, ...own]));
    expect(await textsOf(snapshot)).toEqual(WHOLE);
    expect(await textsOf(snapshotAmong([], branch(copy)))).toEqual(["one", "1", "two", "2"]);
  });

  it("carries nothing if its copy is whole, or its parent is its own branch", async () => {
    expect((await snapshotAmong([{ id: "p", rows: told }], branch([...told, ...own]))).inherited).toBeUndefined();
    const parent = { id: "p", model_config: '{"_branched_from":"b"}', rows: told };
    expect(await textsOf(snapshotAmong([parent], branch([...copy, ...own])))).toEqual(WHOLE);
  });
});
