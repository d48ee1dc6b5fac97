// Each test here makes one of an import's safety checks fire, through the documented calls alone.
import { describe, expect, it } from "vitest";
import { storyOf } from "../../../testing/agent-logs.js";
import { beforeNextWrite, slowWrites } from "../../../testing/faults.js";
import { hermesHome, insert, query, user, withDatabase } from "../../../testing/homes.js";
import { fileOf, importInto } from "./helpers.js";

const timed = (...texts) => texts.map((text, n) => user(text, { timestamp: 1_700_000_000.5 + n }));
const session = (id, texts, more = {}) => ({ id, started_at: 1_700_000_000, messages: timed(...texts), ...more });
const homeWith = (...texts) => hermesHome([{ id: "s", rows: timed(...texts) }]);
const contents = (home) => query(home, "SELECT content FROM messages ORDER BY id").map(({ content }) => content);
const change = (home, sql) => withDatabase(home, (db) => db.exec(sql));
const say = (home, id, text) =>
  withDatabase(home, (db) => insert(db, "messages", { session_id: id, timestamp: 1_800_000_000, ...user(text) }));
const outcomeOf = async (...args) =>
  (await importInto(...args)).conversations.map(({ outcome, notes }) => `${outcome}: ${notes.join(" ")}`).join("\n");

describe("between the plan and the write", () => {
  const CHANGED = /^refused: Another program changed/;

  it("a new turn stops the import", async () => {
    const home = homeWith("one");
    beforeNextWrite(() => say(home, "s", "typed meanwhile"));
    expect(await outcomeOf(home, fileOf(session("s", ["one", "two"])))).toMatch(CHANGED);
    expect(contents(home)).toEqual(["one", "typed meanwhile"]);
  });

  it.each([
    ["an undo", "UPDATE messages SET active = 0"],
    ["a compaction", "UPDATE messages SET active = 0, compacted = 1"],
    ["a rotation", "UPDATE sessions SET end_reason = 'compression'"],
  ])("%s stops the import", async (_, sql) => {
    const home = homeWith("one");
    beforeNextWrite(() => change(home, sql));
    expect(await outcomeOf(home, fileOf(session("s", ["one", "two"])))).toMatch(CHANGED);
    expect(contents(home)).toEqual(["one"]);
  });

  it("a change to an earlier session of the conversation stops the import", async () => {
    const [rotated, child] = [{ end_reason: "compression" }, { parent_session_id: "a" }];
    const home = hermesHome([
      { id: "a", ...rotated, rows: timed("one") },
      { id: "b", ...child, rows: timed("two") },
    ]);
    beforeNextWrite(() => say(home, "a", "late"));
    const file = fileOf(session("a", ["one"], rotated), session("b", ["two", "three"], child));
    expect(await outcomeOf(home, file)).toMatch(CHANGED);
  });

  it("a second import of the same file stops the first", async () => {
    const home = hermesHome();
    beforeNextWrite(() => {
      change(home, "INSERT INTO sessions (id, source, started_at) VALUES ('s', 'cli', 1)");
      say(home, "s", "one");
    });
    expect(await outcomeOf(home, fileOf(session("s", ["one"])))).toMatch(CHANGED);
    expect(contents(home)).toEqual(["one"]);
  });

  it.each(["session_turn_leases", "compression_locks"])("a claim in %s stops the import", async (table) => {
    const home = homeWith("one");
    beforeNextWrite(() => change(home, `INSERT INTO ${table} VALUES ('s', 9e9)`));
    expect(await outcomeOf(home, fileOf(session("s", ["one", "two"])))).toMatch(/^refused: Hermes is working/);
    expect(contents(home)).toEqual(["one"]);
  });

  it("a turn in another conversation does not", async () => {
    const home = hermesHome([{ id: "s", rows: timed("one") }, { id: "other" }]);
    beforeNextWrite(() => say(home, "other", "elsewhere"));
    expect(await importInto(home, fileOf(session("s", ["one", "two"])))).toMatchObject({ updated: 1 });
    expect(contents(home)).toEqual(["one", "elsewhere", "two"]);
  });
});

describe("beside Hermes", () => {
  it("an import of many conversations leaves the lock free for long enough that Hermes gets it", async () => {
    const home = hermesHome([{ id: "hermes" }]);
    let hermes = null;
    slowWrites(4000, () => {
      // Hermes tries again a second after it has found the database locked.
      hermes ??= new Promise((resolve) => setTimeout(resolve, 1000)).then(() => say(home, "hermes", "Hermes' turn"));
    });
    await importInto(home, fileOf(session("a", ["first"]), session("b", ["second"])));
    await hermes;
    expect(contents(home)).toEqual(["first", "Hermes' turn", "second"]);
  });

  it("a conversation that holds the lock for ten seconds is rolled back, unless Hermes is stopped", async () => {
    const [home, file] = [hermesHome(), fileOf(session("s", ["one"]))];
    slowWrites(10_000);
    expect(await outcomeOf(home, file)).toMatch(/^refused: .*--offline/);
    expect(query(home, "SELECT id FROM sessions")).toEqual([]);
    expect(await importInto(home, file, { offline: true })).toMatchObject({ added: 1 });
  });
});

it("writes no log into Hermes when the user declines the plan", async () => {
  const [home, log] = [hermesHome(), fileOf(...storyOf("claude").records)];
  const confirm = () => Promise.reject(new Error("declined"));
  await expect(importInto(home, log, { confirm })).rejects.toThrow("declined");
  expect(contents(home)).toEqual([]);
});
