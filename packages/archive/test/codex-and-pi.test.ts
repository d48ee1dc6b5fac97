import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { fileAt, rolloutIn } from "../../../testing/agent-homes.js";
import { idAt, LOGS } from "../../../testing/agent-logs.js";
import { query, tempDir, withDatabase } from "../../../testing/homes.js";
import { importInto, newHome, savedText } from "./helpers.js";

const fileOf = (log) => fileAt(join(tempDir(), "log.jsonl"), log.lines.join(""));
const contents = (home) => query(home, "SELECT content FROM messages ORDER BY id").map(({ content }) => content);

describe("a Codex log that is imported again", () => {
  it("takes the editor's context off a prompt that was stored with it", async () => {
    const sent =
      "\n# Context from my IDE setup:\n\n# Files mentioned by the user:\n\n## a.png\n\n## My request:\nLook.";
    const [log, home] = [new LOGS.codex(), newHome()];
    log.prompt(sent);
    await importInto(home, fileOf(log));
    withDatabase(home, (db) => db.prepare("UPDATE messages SET content = ?").run(sent));
    expect(await importInto(home, fileOf(log))).toMatchObject({ refused: 0, updated: 1 });
    expect(contents(home)).toEqual(["Look.\n\n# Files mentioned by the user:\n\n## a.png"]);
  });

  it("makes a result whole once its command has ended", async () => {
    const [log, home] = [new LOGS.codex(), newHome()];
    log.item({ type: "function_call_output", call_id: "c", output: "high …1 tokens truncated… low" });
    await importInto(home, fileOf(log));
    log.event("item_completed", { item: { id: "c", aggregated_output: "high and then low" } });
    expect(await importInto(home, fileOf(log))).toMatchObject({ refused: 0, updated: 1 });
    expect(contents(home)).toEqual(["high and then low"]);
  });
});

describe("a transcript", () => {
  it("of a Codex fork has the parent's turns once, and none of its later ones", async () => {
    const [root, home] = [tempDir(), newHome()];
    const parent = new LOGS.codex({ id: idAt(0), history_mode: "paginated" });
    parent.turn(1, "go", "shared");
    const history_base = { thread_id: idAt(0), end_ordinal_exclusive: parent.records.length };
    parent.turn(30, "go", "later");
    const fork = new LOGS.codex({ id: idAt(20), forked_from_id: idAt(0), history_mode: "paginated", history_base });
    fork.start = 20;
    fork.records[0].payload.timestamp = "2026-01-01T00:00:20.000Z";
    fork.turn(21, "go", "forked");
    for (const log of [parent, fork]) rolloutIn(root, log);
    await importInto(home, root);
    const markdown = await savedText(home, "md", { session: idAt(20) });
    expect(markdown.match(/^(?:shared|later|forked)$/gm)).toEqual(["shared", "forked"]);
  });

  it("of a pi log has a message that an edit took out of the context in its place", async () => {
    const [log, home] = [new LOGS.pi(), newHome()];
    log.prompt("go");
    log.answer("failed");
    log.link("context_edit", { targetId: "e2", replacement: null });
    log.answer("done");
    await importInto(home, fileOf(log));
    expect((await savedText(home, "md")).match(/^(?:go|failed|done)$|Compacted/gm)).toEqual(["go", "failed", "done"]);
  });
});
