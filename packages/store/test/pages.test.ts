import { join } from "node:path";
import { loadSaveSnapshot } from "@turnkeep/core";
import Database from "better-sqlite3";
import { expect, it, onTestFinished } from "vitest";
import { linesOf } from "../../../testing/histories.js";
import { assistant, hermesHome, result, user, withDatabase } from "../../../testing/homes.js";
import { openStore, resolveProfile } from "../src/index.js";

const storeIn = (home) => openStore(resolveProfile({ home }));

it("needs no lock to finish a save without WAL, once it has copied the rows", async () => {
  const home = hermesHome([{ id: "s", rows: [user("one"), user("gap"), assistant("two")] }], { wal: false });
  // Rows whose ids have gaps are fetched by a list, and not by a range.
  withDatabase(home, (db) => db.exec("DELETE FROM messages WHERE content = 'gap'"));
  const expected = await loadSaveSnapshot(storeIn(home), { id: "s" }, linesOf);
  const writer = new Database(join(home, "state.db"));
  onTestFinished(() => void writer.close());
  const lines = await loadSaveSnapshot(storeIn(home), { id: "s" }, (snapshot) => {
    writer.exec("BEGIN EXCLUSIVE");
    return linesOf(snapshot);
  });
  expect([lines, lines.length]).toEqual([expected, 2]);
});

it.each(["content", "reasoning", "tool_calls", "api_content"])(
  "gives a row with a large %s a page of its own",
  async (field) => {
    const large = "x".repeat(100_000);
    const home = hermesHome([{ id: "s", rows: [1, 2, 3].map(() => result("c", "hi", { [field]: large })) }]);
    const pages = [];
    await storeIn(home).read(async (reader) => {
      for await (const page of reader.rows("s", "full"))
        if (page.length > 0) pages.push(page.map((row) => row[field] === large));
    });
    expect(pages).toEqual([[true], [true], [true]]);
  },
);
