import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { History, historyStep } from "../../../testing/histories.js";
import { archived, assistant, hermesHome, query, summaryText, undone, user } from "../../../testing/homes.js";
import { verifyFiles } from "../src/index.js";
import { at, fileOf, importInto, newHome, saved, savedText, transcriptOf } from "./helpers.js";

const T = 1_700_000_000;
const turn = (n) => [user(`prompt ${n}`, { timestamp: T + n }), assistant(`answer ${n}`, { timestamp: T + n + 0.5 })];
const homeWith = (...rows) => hermesHome([{ id: "s", started_at: T, rows: rows.flat() }]);
const saveOf = (...rows) => saved(homeWith(...rows));
const gone = (n) => turn(n).map(undone);
const promptsIn = async (home) =>
  (await transcriptOf(home, "s")).flatMap((line) => /prompt (\d+)/.exec(line)?.[1] ?? []).join();
const outcomeOf = async (...args) => (await importInto(...args)).conversations[0];

describe("a snapshot's marks", () => {
  it("name each undone message by its role and time, and by nothing that it said", async () => {
    const text = await savedText(homeWith(turn(1), gone(2)));
    expect(JSON.parse(text)).toMatchObject({ turnkeep: { version: 2 } });
    expect(JSON.parse(text).undo_marks).toEqual([
      { role: "user", timestamp: T + 2, ordinal: 0 },
      { role: "assistant", timestamp: T + 2.5, ordinal: 0 },
    ]);
    expect(
      JSON.parse(await savedText(homeWith(turn(1), gone(2)), "json", { redact: true })).undo_marks,
    ).toBeUndefined();
  });

  it.each([newHome, hermesHome])("are remembered by a store that never had the rows", async (makeHome) => {
    const [home, file] = [makeHome(), await saveOf(turn(1), gone(2))];
    await importInto(home, file);
    expect(JSON.parse(await savedText(home)).undo_marks).toHaveLength(2);
    expect(await verifyFiles(file, { against: at(home) })).toMatchObject({ ok: true });
    expect(await outcomeOf(home, await saveOf(turn(1), turn(2)))).toMatchObject({ outcome: "skipped" });
    expect(await promptsIn(home)).toBe("1");
  });

  it("take back a turn that was copied, and let the next one arrive", async () => {
    const home = newHome();
    await importInto(home, await saveOf(turn(1), turn(2)));
    const file = await saveOf(turn(1), gone(2), turn(3));
    expect(await outcomeOf(home, file)).toMatchObject({ outcome: "updated", messages: 2, undone: 1 });
    expect(await promptsIn(home)).toBe("1,3");
    expect(query(home, "SELECT id FROM messages")).toHaveLength(6);
    expect(await outcomeOf(home, file)).toMatchObject({ outcome: "skipped" });
  });

  it("follow a message's copies", async () => {
    const compacted = [[...turn(1), ...turn(2)].map(archived), assistant(summaryText("So far."), { timestamp: T + 9 })];
    const home = newHome();
    await importInto(home, await saveOf(...compacted, turn(2)));
    await importInto(home, await saveOf(...compacted, gone(2)));
    expect(await savedText(home)).not.toContain("prompt 2");
  });

  it("spare a prompt that was joined to a task list, when an edit takes that list back", async () => {
    const tasks = "[Your active task list was preserved across context compression]\n- [ ] 1. Survey (pending)";
    const context = (time) => [
      assistant(summaryText("So far."), { timestamp: T + 3 }),
      user(`${tasks}\n\nprompt 2`, { timestamp: T + time }),
      turn(2)[1],
    ];
    const [past, edited] = [
      [...turn(1), user(tasks, { timestamp: T + 1.7 }), ...turn(2)].map(archived),
      [...context(3.5), ...turn(4)],
    ];
    const home = homeWith(past, edited);
    const newer = await saveOf(past, edited.map(undone), context(5), turn(6));
    expect(await outcomeOf(home, newer, { offline: true })).toMatchObject({ outcome: "updated", undone: 1 });
    expect(await promptsIn(home)).toBe("1,2,6");
  });

  it("tell two equal prompts of one second apart", async () => {
    const [ok, one, two] = [user("ok", { timestamp: T + 1 }), ...[2, 3].map((n) => turn(n)[1])];
    for (const [rows, left] of [
      [
        [ok, one, undone(ok), undone(two)],
        ["user: ok", "assistant: answer 2"],
      ],
      [
        [undone(ok), undone(one), { ...ok, content: "fine" }, two],
        ["user: fine", "assistant: answer 3"],
      ],
    ]) {
      const files = [await saveOf(ok, one, rows[2].active === 0 ? [ok, two] : []), await saveOf(rows)];
      for (const order of [files, files.toReversed()]) {
        const home = newHome();
        for (const file of [...order, ...order]) expect(await importInto(home, file)).toMatchObject({ refused: 0 });
        expect(await transcriptOf(home, "s")).toEqual(left);
      }
    }
  });

  it("do not apply to a conversation that has parted, on either side", async () => {
    const [wentOn, tookBack] = [homeWith(turn(1), turn(2), turn(4)), homeWith(turn(1), gone(2))];
    expect(await outcomeOf(wentOn, await saved(tookBack), { offline: true })).toMatchObject({ outcome: "refused" });
    expect(await outcomeOf(tookBack, await saved(wentOn))).toMatchObject({ outcome: "refused" });
    expect([await promptsIn(wentOn), await promptsIn(tookBack)]).toEqual(["1,2,4", "1"]);
  });

  it("do not apply to a time that an import made up", async () => {
    const home = newHome();
    const timeless = { id: "s", started_at: T, messages: [user("prompt 1"), user("prompt 2")] };
    await importInto(home, fileOf(timeless));
    const undo_marks = [{ role: "user", timestamp: T + 0.002, ordinal: 0 }];
    await importInto(home, fileOf({ ...timeless, undo_marks, messages: [user("prompt 1")] }));
    expect(await promptsIn(home)).toBe("1,2");
  });

  it("need --offline for rows in a database that Hermes uses, unless they come in the same import", async () => {
    const [older, newer] = [await saveOf(turn(1), turn(2)), await saveOf(turn(1), gone(2), turn(3))];
    const [home, other] = [homeWith(turn(1), turn(2)), hermesHome()];
    expect((await outcomeOf(home, newer)).notes.join()).toContain("--offline");
    expect(await promptsIn(home)).toBe("1,2");
    await importInto(home, newer, { offline: true });
    expect(await importInto(other, [older, newer])).toMatchObject({ added: 1, skipped: 1 });
    expect([await promptsIn(home), await promptsIn(other)]).toEqual(["1,3", "1,3"]);
  });

  it("are checked", async () => {
    const { notes } = await outcomeOf(newHome(), fileOf({ id: "s", undo_marks: [{ role: "user" }], messages: [] }));
    expect(notes.join()).toContain("has a wrong 'undo_marks'");
  });
});

it("lets a pi log return to a branch that it had left", async () => {
  const entry = (id, parentId, content) => ({
    type: "message",
    id,
    parentId,
    timestamp: new Date((T + id.charCodeAt(0)) * 1000).toISOString(),
    message: { role: "user", content },
  });
  const head = { type: "session", version: 3, id: "s", timestamp: new Date(T * 1000).toISOString(), cwd: "/" };
  const lines = [head, entry("a", null, "prompt 1"), entry("b", "a", "prompt 2"), entry("c", "a", "prompt 3")];
  const [home, second] = [newHome(), newHome()];
  await importInto(home, fileOf(...lines));
  expect(await promptsIn(home)).toBe("1,3");
  await importInto(second, await saved(home));
  for (const target of [home, second]) {
    const returned = await outcomeOf(target, fileOf(...lines, entry("d", "b", "prompt 4")));
    expect(returned).toMatchObject({ outcome: "updated", undone: 1 });
    expect(await promptsIn(target)).toBe("1,2,4");
    expect(JSON.parse(await savedText(target)).undo_marks).toHaveLength(1);
  }
});

it("gives the newest save's conversation, whatever the order in which the saves arrive", async () => {
  const stretches = fc.array(fc.array(historyStep, { minLength: 1, maxLength: 4 }), { minLength: 2, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(stretches, fc.array(fc.nat(), { minLength: 4, maxLength: 4 }), async (steps, ranks) => {
      const [history, files] = [new History([{ type: "turn", calls: 0 }]), []];
      for (const stretch of steps) {
        for (const step of stretch) history.play({ ...step, stopsAtSummary: true });
        files.push(await saved(hermesHome(history.sessions, { wal: false })));
      }
      const home = newHome();
      for (const file of files.toSorted((a, b) => ranks[files.indexOf(a)] - ranks[files.indexOf(b)]))
        expect((await outcomeOf(home, file)).notes.join()).not.toContain("differ");
      expect(await transcriptOf(home, "s0")).toEqual(history.transcript);
    }),
    { seed: Number(process.env.TURNKEEP_SEED ?? 1), numRuns: Number(process.env.TURNKEEP_FUZZ_RUNS ?? 60) },
  );
});
