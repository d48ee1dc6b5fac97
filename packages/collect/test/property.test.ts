// Whatever an agent does between syncs, and wherever a sync is cut off, the history ends with what the user saw.
import { rmSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { LOGS } from "../../../testing/agent-logs.js";
import { branchingSteps, History, historyStep } from "../../../testing/histories.js";
import { insert, withDatabase } from "../../../testing/homes.js";
import { closeHistories, historyAt, listOf, Machine, transcriptOf } from "../../../testing/machines.js";
import { databaseKinds } from "../../../testing/postgres.js";
import { historyStatus, syncHistory } from "../src/index.js";

const RUNS = { seed: Number(process.env.TURNKEEP_SEED ?? 16), numRuns: Number(process.env.TURNKEEP_FUZZ_RUNS ?? 25) };

/** A sync whose process dies at one of its statements: neither that one nor any later one reaches the database. */
async function killedSync(place, machine, statements) {
  const history = await historyAt(place);
  const write = history.database.write.bind(history.database);
  let left = statements;
  const alive = (result) => (left-- > 0 ? result() : Promise.reject(new Error("killed")));
  history.database.write = (use) =>
    write(async (real) => {
      const result = await use({
        index: real.index,
        lock: (name) => real.lock(name),
        all: (...given) => alive(() => real.all(...given)),
      });
      return alive(() => result);
    });
  await syncHistory(history, machine.options).catch((error) => expect(error.message).toBe("killed"));
}

async function sync(history, machine) {
  expect((await syncHistory(history, machine.options)).sources.flatMap(({ failed }) => failed)).toEqual([]);
}

/** Keeps a Hermes database in step with the model. What is in `gone` has been deleted from it. */
class HermesFiles {
  gone = new Set();
  #ids = new Map();

  constructor(machine) {
    this.machine = machine.withHermes([]);
    machine.sql("DROP TRIGGER indexing");
  }

  write({ parents, sessions }) {
    withDatabase(this.machine.hermes, (db) => {
      db.exec("PRAGMA foreign_keys = OFF; PRAGMA synchronous = OFF; BEGIN; DELETE FROM messages; DELETE FROM sessions");
      const all = [...parents, ...sessions].filter((session) => !this.gone.has(session));
      for (const { rows, ...session } of all) {
        const parent_session_id = all.find(({ id }) => id === session.parent_session_id)?.id;
        insert(db, "sessions", { source: "cli", started_at: 1_780_000_000, ...session, parent_session_id });
        for (const row of rows.filter((one) => !this.gone.has(one))) {
          if (!this.#ids.has(row)) this.#ids.set(row, this.#ids.size + 1);
          insert(db, "messages", { id: this.#ids.get(row), session_id: session.id, ...row });
        }
      }
      db.exec("COMMIT");
    });
  }
}

const step = (type, more = {}) => fc.record({ type: fc.constant(type), ...more });
const syncSteps = [
  { weight: 4, arbitrary: step("sync") },
  { weight: 2, arbitrary: step("kill", { statements: fc.nat(12) }) },
];
const stepsOf = (...arbitraries) =>
  fc.array(fc.oneof(...arbitraries, ...syncSteps), { minLength: 2, maxLength: 24, size: "max" });

/** The model restamps copies as old releases do, and a pruned home no longer has what tells those from new rows. */
const modernStep = historyStep.map((one) => ({ ...one, restamp: false, stopsAtSummary: true }));

describe.each(databaseKinds())("$name", ({ newPlace }) => {
  async function playHermes(steps) {
    const [place, model] = [await newPlace(), new History()];
    const [history, files] = [await historyAt(place), new HermesFiles(new Machine())];
    const { machine } = files;
    const dropInactive = () => {
      for (const row of model.sessions.at(-1).rows) if (row.active === 0) files.gone.add(row);
    };
    let isNewHermes = false;
    for (const one of steps) {
      files.write(model);
      // A home is upgraded, never downgraded.
      isNewHermes ||= one.type === "edit" || one.mode === "supersede";
      if (one.type === "kill") await killedSync(place, machine, one.statements);
      else if (!["sync", "prune", "old edit"].includes(one.type)) model.play(one);
      else await sync(history, machine);
      if (one.type === "prune") {
        dropInactive();
        for (const session of model.sessions.slice(0, -1)) files.gone.add(session);
      } else if (one.type === "old edit" && !isNewHermes) {
        model.play({ type: "edit", stopsAtSummary: true });
        dropInactive();
        model.play({ type: "turn", calls: 0 });
      }
    }
    files.write(model);
    await sync(history, machine);
    expect(await historyStatus(history, { ...machine.options, from: "hermes" })).toMatchObject({ ok: true });
    rmSync(machine.hermes, { recursive: true });
    await sync(history, machine);
    expect(await transcriptOf(history, model.sessions.at(-1).id)).toEqual(model.transcript);
    expect((await listOf(history)).filter(({ copy_of }) => copy_of)).toEqual([]);
    await closeHistories();
  }

  it("follows Hermes through turns, undo, edits, compaction and branches", async () => {
    const interleaved = fc
      .tuple(branchingSteps, fc.infiniteStream(fc.array(fc.oneof(...syncSteps), { maxLength: 1 })))
      .map(([steps, between]) => steps.flatMap((one) => [one, ...between.next().value]));
    await fc.assert(fc.asyncProperty(interleaved, playHermes), RUNS);
  });

  it("keeps what Hermes prunes, and what an old edit drops", async () => {
    const losses = [step("prune"), step("old edit")].map((arbitrary) => ({ weight: 2, arbitrary }));
    await fc.assert(fc.asyncProperty(stepsOf({ weight: 14, arbitrary: modernStep }, ...losses), playHermes), RUNS);
  });

  it.each(["claude", "codex", "pi"])("follows a log of %s, also one that is caught half written", async (agent) => {
    const steps = stepsOf(
      { weight: 6, arbitrary: step("turn", { text: fc.constantFrom("ok", "ok", undefined), calls: fc.boolean() }) },
      { weight: 2, arbitrary: step("undo") },
      { weight: 1, arbitrary: step("compact") },
      { weight: 2, arbitrary: step("torn", { bytes: fc.nat(400) }) },
    );
    const play = async (all) => {
      const [place, machine, log, seen] = [await newPlace(), new Machine(), new LOGS[agent](), []];
      const history = await historyAt(place);
      const write = (text = log.lines) => machine.write(`${LOGS[agent].folder}/rollout-log.jsonl`, text);
      const turn = (at, { text = `q${at}`, calls } = {}) => {
        log.prompt(text);
        log.answer(`a${at}`, calls ? `c${at}` : undefined);
        seen.push(text);
      };
      turn("first");
      let undoable = false;
      for (const [at, one] of all.entries()) {
        const before = log.lines.join("").length;
        if (one.type === "undo" && undoable) {
          log.rewind();
          seen.pop();
        }
        if (["turn", "undo", "torn"].includes(one.type)) turn(at, one);
        if (one.type === "compact") log.compact(`summary ${at}`);
        if (!["sync", "kill"].includes(one.type)) undoable = one.type !== "compact";
        write(one.type === "torn" ? log.lines.join("").slice(0, before + one.bytes) : undefined);
        if (one.type === "kill") await killedSync(place, machine, one.statements);
        if (one.type === "sync" || one.type === "torn") await sync(history, machine);
      }
      const path = write();
      await sync(history, machine);
      const fresh = await historyAt(await newPlace());
      await sync(fresh, machine);
      rmSync(path);
      await sync(history, machine);
      const [{ id }, ...others] = await listOf(history);
      const lines = await transcriptOf(history, id);
      expect([others, lines]).toEqual([[], await transcriptOf(fresh, id)]);
      expect(lines.filter((line) => line.startsWith("user: "))).toEqual(seen.map((text) => `user: ${text}`));
      await closeHistories();
    };
    await fc.assert(fc.asyncProperty(steps, play), { ...RUNS, numRuns: Math.ceil(RUNS.numRuns / 4) });
  });
});
