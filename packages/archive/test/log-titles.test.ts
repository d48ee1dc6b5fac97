import { rmSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { LOGS } from "../../../testing/agent-logs.js";
import { ClaudeCodeLog, writeInto } from "../../../testing/claude-code.js";
import { hermesHome, query, tempDir, withDatabase } from "../../../testing/homes.js";
import { importInto, newHome, savedText } from "./helpers.js";

describe.each([
  ["a home of ours", () => newHome()],
  ["Hermes", () => hermesHome([])],
])("the title of a log that is imported again into %s", (_, makeHome) => {
  function setUp() {
    const [home, folder, log] = [makeHome(), tempDir(), new ClaudeCodeLog().turn("first")];
    const row = () => query(home, "SELECT * FROM sessions WHERE id = 'log'")[0];
    async function titleAfter(path = log.save(folder)) {
      expect(await importInto(home, path)).toMatchObject({ refused: 0 });
      expect(await importInto(home, path)).toMatchObject({ added: 0, updated: 0, refused: 0 });
      return row().title;
    }
    return { home, folder, log, row, titleAfter, change: (sql) => withDatabase(home, (db) => db.exec(sql)) };
  }

  it.each([
    ["this version", "SELECT 1"],
    ["one that kept no note of it", "UPDATE sessions SET model_config = NULL"],
  ])("goes with the turn that it was made from, if %s stored it", async (_, sql) => {
    const { log, row, titleAfter, change } = setUp();
    log.turn("mistake").note("ai-title", { aiTitle: "A mistake" });
    expect(await titleAfter()).toBe("A mistake");
    change(sql);
    log.rewind();
    log.turn("better");
    expect(await titleAfter()).toBe(null);
    expect(JSON.stringify(row())).not.toContain("mistake");
  });

  it("follows a name in a file that is overwritten, and outlasts that file", async () => {
    const { home, folder, titleAfter } = setUp();
    const name = (customTitle) => writeInto(folder, "log/custom-title.json", JSON.stringify({ customTitle }));
    name("One");
    expect(await titleAfter()).toBe("One");
    const path = name("Two");
    expect(await titleAfter()).toBe("Two");
    rmSync(path);
    expect(await titleAfter()).toBe("Two");
    expect(await savedText(home)).not.toContain("_log_title");
  });

  it("gets a number if the new one is taken", async () => {
    const { log, titleAfter, change } = setUp();
    log.note("custom-title", { customTitle: "One" });
    await titleAfter();
    change("INSERT INTO sessions (id, source, started_at, title) VALUES ('other', 'cli', 1, 'Two')");
    log.note("custom-title", { customTitle: "Two" });
    expect(await titleAfter()).toBe("Two (2)");
  });

  it.each(["Mine", "One"])("stays '%s' once the user has named it so in the home", async (mine) => {
    const { log, titleAfter, change } = setUp();
    for (const aiTitle of ["One", "Two"]) log.note("ai-title", { aiTitle });
    await titleAfter();
    change(`UPDATE sessions SET title = '${mine}'`);
    for (const customTitle of ["Three", "Four"]) {
      log.turn(customTitle).note("custom-title", { customTitle });
      expect(await titleAfter()).toBe(mine);
    }
  });

  it("follows a rename in pi and in Codex", async () => {
    const [pi, codex] = [new LOGS.pi(), new LOGS.codex()];
    const renames = new Map([
      [pi, (name) => pi.link("session_info", { name })],
      [codex, (thread_name) => codex.event("thread_name_updated", { thread_name })],
    ]);
    for (const [log, rename] of renames) {
      const { folder, titleAfter, change } = setUp();
      log.prompt("first");
      for (const name of ["One", "Two"]) {
        rename(name);
        expect(await titleAfter(writeInto(folder, "log.jsonl", log.lines.join("")))).toBe(name);
        change("UPDATE sessions SET model_config = NULL");
      }
    }
  });
});
