// Each test here makes one of the writer's safety checks fire.
import { appendMessages, startSession } from "@turnkeep/core";
import { describe, expect, it } from "vitest";
import { slowWrites } from "../../../testing/faults.js";
import { archived, hermesHome, insert, query, tempDir, user, withDatabase } from "../../../testing/homes.js";
import { openStore, resolveProfile } from "../src/index.js";

const storeIn = (home, options = {}) => openStore(resolveProfile({ home }), options);
const change = (home, sql) => withDatabase(home, (db) => db.exec(sql));
const rowsIn = (home) => query(home, "SELECT * FROM messages ORDER BY id");
const HELLO = [{ id: "s", rows: [user("hello"), user("again")] }];

describe("the time limit on Hermes' lock", () => {
  it.each([
    ["marks rows", (writer) => writer.setState("s", [1], "undone")],
    ["completes a row", (writer) => writer.completeRow("s", 1, user("hello there", { timestamp: 1 }))],
    ["moves rows", (writer) => writer.moveToEnd("s", [1])],
  ])("rolls back a write that only %s", async (_, write) => {
    const home = hermesHome(HELLO);
    const before = rowsIn(home);
    await expect(storeIn(home, { lockLimitMs: 0 }).write(write)).rejects.toThrow(/--offline/);
    expect(rowsIn(home)).toEqual(before);
  });

  it("is ten seconds at most, and holds in our own database from when Hermes has opened it", async () => {
    const home = tempDir();
    slowWrites(10_000);
    const cursor = await appendMessages(storeIn(home), await startSession(storeIn(home)), [user("one")]);
    change(home, "CREATE TABLE schema_version (version INTEGER)");
    await expect(appendMessages(storeIn(home), cursor, [user("two")])).rejects.toThrow(/--offline/);
    expect(rowsIn(home)).toMatchObject([{ content: "one" }]);
  });
});

it("leaves the lock free between long writes, for long enough that Hermes gets it", async () => {
  const home = hermesHome([{ id: "hermes" }]);
  const store = storeIn(home);
  let hermes = null;
  slowWrites(4000, () => {
    // Hermes tries again a second after it has found the database locked.
    hermes ??= new Promise((resolve) => setTimeout(resolve, 1000)).then(() =>
      withDatabase(home, (db) => insert(db, "messages", { session_id: "hermes", timestamp: 1, ...user("between") })),
    );
  });
  let cursor = await startSession(store);
  for (const text of ["first", "second"]) cursor = await appendMessages(store, cursor, [user(text)]);
  await hermes;
  expect(rowsIn(home).map(({ content }) => content)).toEqual(["first", "between", "second"]);
});

it("does not write to a database that a newer turnkeep made", async () => {
  const home = tempDir();
  const cursor = await startSession(storeIn(home));
  change(home, "PRAGMA user_version = 99");
  await expect(appendMessages(storeIn(home), cursor, [user("one")])).rejects.toThrow(/newer turnkeep/);
});

it("adds no archived row to a schema in which it would be live", async () => {
  const home = hermesHome(HELLO, { old: true });
  const write = storeIn(home).write((writer) => writer.appendRows("s", [archived(user("old", { timestamp: 1 }))]));
  await expect(write).rejects.toThrow(/cannot hold archived/);
  expect(rowsIn(home)).toHaveLength(2);
});

it("changes no row of another session, whatever ids it is given", async () => {
  const home = hermesHome([...HELLO, { id: "other" }]);
  const before = rowsIn(home);
  await storeIn(home).write(async (writer) => {
    await writer.setState("other", [1], "undone");
    await writer.completeRow("other", 2, user("changed", { timestamp: 1 }));
  });
  expect(rowsIn(home)).toEqual(before);
});
