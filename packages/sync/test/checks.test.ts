// Each test here makes one of the engine's safety checks fire.
import { loadSaveSnapshot } from "@turnkeep/core";
import { openStore, resolveProfile, ScratchStore } from "@turnkeep/store";
import { describe, expect, it } from "vitest";
import { beforeNextWrite } from "../../../testing/faults.js";
import { linesOf } from "../../../testing/histories.js";
import { archived, assistant, hermesHome, query, undone, user, withDatabase } from "../../../testing/homes.js";
import { copy, offersOf, plan } from "../src/index.js";

const storeAt = (home) => openStore(resolveProfile({ home }));
const homeWith = (rows, more = {}) => hermesHome([{ id: "s", rows, ...more }]);
const transcriptOf = (home, id = "s") => loadSaveSnapshot(storeAt(home), { id }, linesOf);
const [ONE, TWO] = ["one", "two"].map((text, n) => user(text, { timestamp: 1_700_000_000.5 + n }));

/** Hands `use` a home's conversations, as a saved file would offer them unless `traits` say otherwise. */
const offering = (home, traits, use) =>
  storeAt(home).read(async (reader) => use(await offersOf({ name: home, reader, owns: false, ...traits })));

async function outcomeOf(target, source, traits = {}, options = {}) {
  const [{ outcome, notes }] = await offering(source, traits, (offers) => copy(storeAt(target), offers, options));
  return `${outcome}: ${notes.join(" ")}`;
}

const rotatedHome = () =>
  hermesHome([
    { id: "s", end_reason: "compression", rows: [ONE] },
    { id: "next", parent_session_id: "s", started_at: 1, rows: [user("mine", { timestamp: 1 })] },
  ]);

describe.each([
  ["a saved file", { owns: false }],
  ["an owner", { owns: true }],
])("%s", (_, traits) => {
  it("does not revive a turn that was undone in the target", async () => {
    const target = homeWith([ONE, undone(TWO)]);
    expect(await outcomeOf(target, homeWith([ONE, TWO]), traits)).toMatch(/^(refused|skipped): .* undone in the home/);
    expect(await transcriptOf(target)).toEqual(["user: one"]);
  });

  it("adds nothing to a session that the target has rotated since", async () => {
    const target = rotatedHome();
    expect(await outcomeOf(target, homeWith([ONE, TWO]), traits)).toMatch(/^refused/);
    expect(await transcriptOf(target)).toEqual(["user: one", "user: mine"]);
  });

  it("does not replace a turn with other words", async () => {
    const target = homeWith([ONE, TWO, assistant("end")]);
    const source = homeWith([ONE, { ...TWO, content: "other" }, assistant("end")]);
    expect(await outcomeOf(target, source, traits)).toMatch(/^refused: .*they part/);
  });

  it("leaves alone a session that Hermes claims just before the write", async () => {
    const target = homeWith([ONE]);
    beforeNextWrite(() => withDatabase(target, (db) => db.exec("INSERT INTO session_turn_leases VALUES ('s', 9e9)")));
    expect(await outcomeOf(target, homeWith([ONE, TWO]), traits)).toMatch(/^refused: Hermes is working/);
    expect(await transcriptOf(target)).toEqual(["user: one"]);
  });
});

it("knows an older state of an owner's conversation by its unfinished answer", async () => {
  const target = homeWith([ONE, assistant("First.\n\nSecond.")]);
  const source = homeWith([ONE, assistant("First.")]);
  expect(await outcomeOf(target, source, { owns: true })).toMatch(/^skipped: .*ends inside/);
});

describe("a saved file", () => {
  it("that is redacted does not continue what is not", async () => {
    const source = homeWith([ONE, TWO], { model_config: '{"_turnkeep":{"redacted":true}}' });
    expect(await outcomeOf(homeWith([ONE]), source)).toMatch(/^refused: The file is redacted/);
  });

  it("does not revive a turn that arrived as undone", async () => {
    const target = hermesHome();
    await outcomeOf(target, homeWith([ONE, undone(TWO)]));
    expect(await outcomeOf(target, homeWith([ONE, TWO]))).toMatch(/^skipped: .*were undone/);
  });

  it("does not revive a turn under a time that was made up", async () => {
    const [target, source] = [homeWith([ONE, undone(TWO)]), homeWith([user("one"), user("two")])];
    expect(await outcomeOf(target, source, { hasTimelessRows: () => true })).toMatch(/^refused: .*was undone/);
  });

  it("may bring the same words, typed again after the undo", async () => {
    const target = homeWith([ONE, undone(TWO)]);
    await outcomeOf(target, homeWith([ONE, { ...TWO, timestamp: TWO.timestamp + 60 }]));
    expect(await transcriptOf(target)).toEqual(["user: one", "user: two"]);
  });

  it.each([
    ["time", { timestamp: 1_700_000_099 }],
    ["reasoning", { reasoning: "theirs" }],
    ["call id", { tool_call_id: "theirs" }],
  ])("parts from the target at a row that differs only in its %s", async (_, difference) => {
    const mine = { ...ONE, reasoning: "mine", tool_call_id: "mine" };
    const source = homeWith([{ ...mine, ...difference }, TWO]);
    expect(await outcomeOf(homeWith([mine]), source)).toMatch(/^refused: .*part at message 1/);
  });

  it("wipes no field that it lacks, and does not move the start", async () => {
    const target = homeWith([ONE], { model: "mine", started_at: 5 });
    await outcomeOf(target, homeWith([ONE, TWO]));
    expect(query(target, "SELECT model, started_at, message_count FROM sessions")).toEqual([
      { model: "mine", started_at: 5, message_count: 2 },
    ]);
  });

  it("does not take a continuation's place when it is kept as a copy", async () => {
    const [target, source] = [rotatedHome(), homeWith([user("theirs")], { id: "next", parent_session_id: "s" })];
    expect(await outcomeOf(target, source, {}, { asCopy: true })).toMatch(/^added/);
    expect(await transcriptOf(target)).toEqual(["user: one", "user: mine"]);
  });
});

it("plans to refuse archived rows that the target cannot hold", async () => {
  const target = storeAt(hermesHome([], { old: true }));
  const steps = await offering(homeWith([archived(ONE)]), {}, (offers) =>
    plan(target, offers, { scratch: new ScratchStore() }),
  );
  expect(steps).toMatchObject([{ expected: { outcome: "refused", notes: [expect.stringContaining("cannot hold")] } }]);
});
