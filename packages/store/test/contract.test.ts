// What any implementation of the store interface must do.
import { join } from "node:path";
import * as core from "@turnkeep/core";
import { describe, expect, it } from "vitest";
import { linesOf } from "../../../testing/histories.js";
import { assistant, call, hermesHome, result, tempDir, user } from "../../../testing/homes.js";
import { SqliteStore } from "../src/index.js";

const storeIn = (home) => new SqliteStore(join(home, "state.db"));
const transcriptOf = (store, id) => core.loadSaveSnapshot(store, { id }, linesOf);
const contextOf = (store, id) => store.read((reader) => core.liveRows(reader, id));

async function conversation(store, ...prompts) {
  let cursor = await core.startSession(store, { id: "first", title: "Plans" });
  for (const prompt of prompts) cursor = await core.appendMessages(store, cursor, [user(prompt), assistant("fine")]);
  return cursor;
}

describe.each([
  { name: "our own database", open: () => storeIn(join(tempDir(), "new")) },
  { name: "a Hermes database", open: () => storeIn(hermesHome()) },
  { name: "a Hermes database without WAL", open: () => storeIn(hermesHome([], { wal: false })) },
])("$name", ({ open }) => {
  it("gives rows back as they were written, in order whatever their times", async () => {
    const store = open();
    const rows = [
      user([{ type: "text", text: "look" }], { timestamp: 1_780_000_009.123456 }),
      call("c", "terminal", { command: "ls" }, { timestamp: 5, reasoning: "hm" }),
      result("c", "a\0b", { timestamp: 4 }),
      user("\0json:[1]", { display_metadata: { a: 1 } }),
    ];
    await core.appendMessages(store, await conversation(store), rows);
    expect(await contextOf(store, "first")).toMatchObject(rows);
    expect(await store.read((reader) => reader.session("first"))).toMatchObject({
      message_count: 4,
      tool_call_count: 1,
    });
  });

  it("marks undone turns and deletes nothing", async () => {
    const store = open();
    const { undone } = await core.undoTurns(store, await conversation(store, "a", "b", "c"), 2);
    expect(undone[0].content).toBe("b");
    expect(await store.read((reader) => reader.countRows("first"))).toMatchObject({ live: 2, archived: 0, undone: 4 });
    expect(await transcriptOf(store, "first")).toEqual(["user: a", "assistant: fine"]);
  });

  it.each(["in-place", "rotate"])("compacts %s, and an undo reaches the older copies", async (mode) => {
    const store = open();
    const plan = { summary: "So far.", head: 2, tail: 2, mode };
    const cursor = await core.compactSession(store, await conversation(store, "ok", "ok", "last"), plan);
    expect(cursor.id === "first").toBe(mode === "in-place");
    expect(await contextOf(store, cursor.id)).toHaveLength(5);
    await core.undoTurns(store, cursor);
    expect(await transcriptOf(store, "first")).toEqual(["user: ok", "assistant: fine", "user: ok", "assistant: fine"]);
    for (const reference of ["first", "fir", "Plans"]) {
      expect(await store.read((reader) => core.resolveConversation(reader, reference))).toBe(cursor.id);
    }
  });

  it("never undoes the conversation's opening in place of its last turn", async () => {
    const store = open();
    const plan = { summary: "So far.", head: 2, tail: 1, mode: "in-place" };
    const cursor = await core.compactSession(store, await conversation(store, "a", "b", "c"), plan);
    expect((await core.undoTurns(store, cursor)).undone).toEqual([]);
  });

  it("refuses a change to a session that has changed since it was seen", async () => {
    const store = open();
    const stale = await conversation(store, "a");
    await core.undoTurns(store, stale);
    await expect(core.appendMessages(store, stale, [user("b")])).rejects.toThrow(core.ConflictError);
  });

  it("keeps nothing of a write that throws", async () => {
    const store = open();
    await conversation(store);
    const write = store.write(async (writer) => {
      await writer.appendRows("first", [user("a", { timestamp: 1 })]);
      throw new Error("stop");
    });
    await expect(write).rejects.toThrow("stop");
    expect(await contextOf(store, "first")).toEqual([]);
  });

  it("lets a writer in during a save, and does not show its rows", async () => {
    const store = open();
    const cursor = await conversation(store, "a");
    const lines = await core.loadSaveSnapshot(store, { id: "first" }, async (snapshot) => {
      await core.appendMessages(store, cursor, [user("later")]);
      return linesOf(snapshot);
    });
    expect(lines).toEqual(["user: a", "assistant: fine"]);
  });

  it("streams a long session in pages", async () => {
    const store = open();
    await core.appendMessages(store, await conversation(store), Array(1200).fill(user("x".repeat(500))));
    const sizes = await store.read(async (reader) => {
      const found = [];
      for await (const page of reader.rows("first", "full")) found.push(page.length);
      return found;
    });
    expect(Math.max(...sizes)).toBeLessThan(600);
    expect(sizes.reduce((a, b) => a + b)).toBe(1200);
  });
});
