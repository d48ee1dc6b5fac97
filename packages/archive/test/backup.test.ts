import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { listProfiles, tryLock } from "@turnkeep/store";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { History, historyStep } from "../../../testing/histories.js";
import { available, hermesHome, query, result, tempDir, user, withDatabase } from "../../../testing/homes.js";
import { backUp, restore, verifyBackup } from "../src/index.js";
import { newHome, transcriptOf } from "./helpers.js";

const backup = (home, folder, more = {}) => backUp(listProfiles(home), folder, more);
const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8"));
const filesIn = (folder) =>
  readdirSync(join(folder, "profiles"), { recursive: true })
    .filter((name) => name.includes("."))
    .map((name) => join(folder, "profiles", name));
const textsIn = (folder) =>
  filesIn(folder)
    .map((file) => String(gunzipSync(readFileSync(file))))
    .join();
const change = (home, sql) => withDatabase(home, (db) => db.exec(sql));
const TWO = [
  { id: "a", title: "Plans", rows: [user("one"), user("two")] },
  { id: "b", rows: [user("three")] },
];

async function backedUp(sessions = TWO) {
  const [home, folder] = [hermesHome(sessions), join(tempDir(), "backup")];
  expect(await backup(home, folder)).toMatchObject({ ok: true, written: sessions.length });
  return { home, folder };
}

it("backs up a message that holds a negative zero, which Python writes and JSON.stringify does not", async () => {
  await backedUp([{ id: "a", rows: [user("one", { display_metadata: '{"offset": -0.0}' })] }]);
});

it("restores the right transcripts after any mix of turns, undo, compaction, pruning and backups", async () => {
  const step = fc.oneof(
    { weight: 5, arbitrary: historyStep },
    { weight: 2, arbitrary: fc.constant("backup") },
    fc.constant("prune"),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 30, size: "max" }), async (steps) => {
      const [folder, expected] = [join(tempDir(), "backup"), new Map()];
      let [history, number] = [new History(), 0];
      for (const next of [...steps, "backup"]) {
        if (next === "prune") [history, number] = [new History(), number + 1];
        else if (next !== "backup") history.play(next);
        else {
          const named = (id) => id && `${number}-${id}`;
          const sessions = history.sessions.map((s) => ({
            ...s,
            id: named(s.id),
            parent_session_id: named(s.parent_session_id),
          }));
          expect(await backup(hermesHome(sessions), folder)).toMatchObject({ ok: true, warnings: [] });
          expected.set(named("s0"), history.transcript);
        }
      }
      const home = newHome();
      expect(await restore(home, folder)).toMatchObject({ added: expected.size, refused: 0 });
      for (const [id, transcript] of expected) expect(await transcriptOf(home, id)).toEqual(transcript);
      expect(filesIn(folder)).toHaveLength(expected.size);
    }),
    { seed: 9, numRuns: 40 },
  );
});

describe("a later run", () => {
  it("touches nothing that is unchanged, and notices a flag, a title or a damaged file", async () => {
    const { home, folder } = await backedUp();
    const times = () => [join(folder, "manifest.json"), ...filesIn(folder)].map((file) => statSync(file).mtimeMs);
    const before = times();
    expect(await backup(home, folder)).toMatchObject({ written: 0, unchanged: 2 });
    expect(times()).toEqual(before);
    for (const sql of [
      "UPDATE sessions SET title = 'New' WHERE id = 'a'",
      "UPDATE messages SET active = 0, compacted = 1 WHERE id = 1",
    ]) {
      change(home, sql);
      expect(await backup(home, folder)).toMatchObject({ written: 1, unchanged: 1, warnings: [] });
    }
    writeFileSync(filesIn(folder)[0], "rot");
    expect((await verifyBackup(folder)).conversations.map(({ problem }) => problem)).toContainEqual(
      expect.stringContaining("SHA-256"),
    );
    expect(await restore(newHome(), folder)).toMatchObject({ added: 1, refused: 1 });
    expect(await backup(home, folder)).toMatchObject({ written: 1 });
    expect(await verifyBackup(folder)).toMatchObject({ ok: true });
  });

  it("lets an undone turn leave, and keeps a pruned conversation", async () => {
    const { home, folder } = await backedUp();
    change(
      home,
      "UPDATE messages SET active = 0 WHERE id = 2; DELETE FROM messages WHERE id = 3; DELETE FROM sessions WHERE id = 'b'",
    );
    expect(await backup(home, folder)).toMatchObject({ written: 1, kept: 1, warnings: [] });
    expect(textsIn(folder).match(/one"|two"|three"/g)).toEqual(['one"', 'three"']);
  });

  it("keeps the earlier file of rows that vanished, and restore gives them back", async () => {
    const { home, folder } = await backedUp();
    change(home, "DELETE FROM messages WHERE id = 2");
    expect((await backup(home, folder)).warnings).toEqual([expect.stringContaining("vanished")]);
    change(home, "UPDATE sessions SET title = NULL");
    expect((await backup(home, folder)).warnings).toEqual([]);
    const target = newHome();
    expect(await restore(target, folder)).toMatchObject({ added: 2, refused: 0 });
    expect(await transcriptOf(target, "a")).toEqual(["user: one", "user: two"]);
    expect((await verifyBackup(folder)).conversations).toHaveLength(3);
  });

  it("goes on from a restored home, whose rows have other ids", async () => {
    const { folder } = await backedUp();
    const moved = hermesHome([{ id: "other", rows: [user("x")] }]);
    await restore(moved, folder);
    expect(await backup(moved, folder)).toMatchObject({ ok: true, warnings: [] });
    expect(filesIn(folder)).toHaveLength(3);
  });

  it("lets a turn leave that was undone after a restore", async () => {
    const { folder } = await backedUp();
    const moved = hermesHome([{ id: "other", rows: [user("x")] }]);
    await restore(moved, folder);
    change(moved, "UPDATE messages SET active = 0 WHERE content = 'two'");
    expect(await backup(moved, folder)).toMatchObject({ ok: true, warnings: [] });
    expect(textsIn(folder)).not.toContain('"two"');
  });
});

describe("trouble", () => {
  it("in one conversation or profile does not stop the others", async () => {
    const home = hermesHome([
      { id: "bad", rows: [result("c", `${"long ".repeat(9000)}needle${" long".repeat(9000)}`)] },
      ...TWO,
    ]);
    const bytes = readFileSync(join(home, "state.db"));
    for (let at = bytes.indexOf("needle"); at >= 0; at = bytes.indexOf("needle", at + 1))
      bytes.writeUInt32BE(0x7fffffff, at - (at % 4096));
    writeFileSync(join(home, "state.db"), bytes);
    mkdirSync(join(home, "profiles", "broken"), { recursive: true });
    writeFileSync(join(home, "profiles", "broken", "state.db"), "text ".repeat(100));
    expect(await backup(home, tempDir())).toMatchObject({
      ok: false,
      written: 2,
      failed: [{ id: "bad" }, { profile: "broken", id: null }],
    });
  });

  it("with a second run, or another program's manifest, changes nothing", async () => {
    const { home, folder } = await backedUp();
    const release = tryLock(join(folder, ".turnkeep-backup.lock"));
    await expect(backup(home, folder)).rejects.toThrow(/Another backup/);
    release();
    const other = tempDir();
    writeFileSync(join(other, "manifest.json"), '{"name": "an app"}');
    await expect(backup(home, other)).rejects.toThrow(/not turnkeep's/);
    await expect(restore(newHome(), other)).rejects.toThrow(/not turnkeep's/);
    expect(readdirSync(other)).toEqual(["manifest.json"]);
  });
});

it("covers every profile and no credential, restores all or one, and lists what it lacks", async () => {
  const home = hermesHome([{ id: "child", parent_session_id: "a", started_at: 1, rows: [user("sub")] }, ...TWO]);
  const work = hermesHome([{ id: "a", rows: [user("work")] }], { home: join(home, "profiles", "work") });
  writeFileSync(join(home, ".env"), "KEY=value");
  const [folder, all, one] = [tempDir(), newHome(), newHome()];
  await backup(home, folder);
  expect(readdirSync(folder).sort()).toEqual([".turnkeep-backup.lock", "manifest.json", "profiles"]);
  expect(await restore(all, folder, { dryRun: true })).toMatchObject({ added: 4 });
  await restore(all, folder);
  expect(await transcriptOf(join(all, "profiles", "work"), "a")).toEqual(["user: work"]);
  expect(query(all, "SELECT id FROM sessions WHERE parent_session_id = 'a'")).toEqual([{ id: "child" }]);
  expect(await restore(one, folder, { sessionId: "Plans" })).toMatchObject({ added: 1, conversations: [{ id: "a" }] });

  expect(await verifyBackup(folder, { against: listProfiles(home) })).toMatchObject({ ok: true });
  change(
    work,
    "INSERT INTO sessions (id, source, started_at) VALUES ('new', 'cli', 1); INSERT INTO messages (session_id, role, timestamp) VALUES ('a', 'user', 5)",
  );
  const { conversations } = await verifyBackup(folder, { against: listProfiles(home) });
  expect(conversations.filter(({ problem }) => problem)).toMatchObject([
    { id: "a", problem: expect.stringContaining("lacks message 2") },
    { id: "new" },
  ]);
});

if (available("the age tool", spawnSync("age", ["--version"]).status === 0)) {
  it("encrypts so that age opens it, and nothing else does", async () => {
    const [key, otherKey, home, folder] = [join(tempDir(), "key"), join(tempDir(), "key"), hermesHome(TWO), tempDir()];
    for (const path of [key, otherKey]) spawnSync("age-keygen", ["-o", path]);
    const encryptTo = [String(spawnSync("age-keygen", ["-y", key]).stdout)];
    await backup(home, folder, { encryptTo });
    expect(String(gunzipSync(spawnSync("age", ["-d", "-i", key, filesIn(folder)[0]]).stdout))).toContain(
      '"title": "Plans"',
    );
    expect(JSON.stringify(manifestOf(folder))).not.toMatch(/plans|three/i);
    expect(await backup(home, folder, { encryptTo })).toMatchObject({ written: 0 });
    change(home, "DELETE FROM messages WHERE id = 2");
    expect((await backup(home, folder, { encryptTo })).warnings).toHaveLength(1);

    await expect(backup(home, folder)).rejects.toThrow(/is encrypted/);
    await expect(backup(home, tempDir(), { encryptTo: [key] })).rejects.toThrow(/public age key/);
    await expect(restore(newHome(), folder)).rejects.toThrow(/--identity/);
    expect([(await verifyBackup(folder)).ok, (await verifyBackup(folder, { identity: [key] })).ok]).toEqual([
      false,
      true,
    ]);
    expect(await restore(newHome(), folder, { identity: [otherKey] })).toMatchObject({ added: 0, refused: 3 });
    expect(await restore(newHome(), folder, { identity: [key] })).toMatchObject({ added: 2 });
  });
}
