// Each test here makes one of the safety checks of a backup or of `verify` fire, through the documented calls alone.
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { listProfiles } from "@turnkeep/store";
import { identityToRecipient } from "age-encryption";
import { describe, expect, it } from "vitest";
import { identityOf } from "../../../testing/age-keys.js";
import { misleadProjection, onScratchStore, spoilTrialImports } from "../../../testing/faults.js";
import { assistant, hermesHome, tempDir, undone, user, withDatabase } from "../../../testing/homes.js";
import { backUp, restore, verifyBackup, verifyFiles } from "../src/index.js";
import { at, newHome, saved, transcriptOf } from "./helpers.js";

const backup = (home, folder, more = {}) => backUp(listProfiles(home), folder, more);
const change = (home, sql) => withDatabase(home, (db) => db.exec(sql));
const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8"));
const writeManifest = (folder, manifest) => writeFileSync(join(folder, "manifest.json"), JSON.stringify(manifest));
const pathOf = (folder, id) => join(folder, manifestOf(folder).conversations.find((entry) => entry.id === id).file);
const filesIn = (folder) => readdirSync(join(folder, "profiles", "default"));
const problemsOf = ({ conversations }) => conversations.flatMap(({ problem }) => problem ?? []).join("\n");
const keyFor = async (phrase) => ({ encryptTo: [await identityToRecipient(identityOf(phrase))] });
const TWO = [
  { id: "a", model: "m", rows: [user("one"), assistant("fragile")] },
  { id: "b", rows: [user("three")] },
];

async function backedUp(more = {}, sessions = TWO) {
  const [home, folder] = [hermesHome(sessions), tempDir()];
  expect(await backup(home, folder, more)).toMatchObject({ ok: true });
  return { home, folder };
}

const IMPORT_FAULTS = [
  ["loses a row", "DELETE FROM messages WHERE id = new.id", /has message 2 of session 'a' .* lacks/],
  ["changes a text", "UPDATE messages SET content = 'other' WHERE id = new.id", /message 2 .* 'content' is different/],
  ["changes a time", "UPDATE messages SET timestamp = 1 WHERE id = new.id", /message 2 .* 'timestamp' is different/],
  ["changes a state", "UPDATE messages SET active = 0, compacted = 1 WHERE id = new.id", /message 2 .* is archived/],
  ["changes the session", "UPDATE sessions SET model = 'other'", /session 'a', 'model' is different/],
  ["adds a row", "INSERT INTO messages (session_id, role, content) VALUES ('a', 'user', 'x')", /lacks message 3/],
  ["fails", "SELECT RAISE(ABORT, 'no room')", /no room/],
];

describe("an import that", () => {
  it.each(IMPORT_FAULTS)("%s keeps a file out of a backup", async (_, sql, reason) => {
    const folder = tempDir();
    spoilTrialImports("fragile", sql);
    expect(await backup(hermesHome(TWO), folder)).toMatchObject({
      ok: false,
      written: 1,
      failed: [{ id: "a", reason: expect.stringMatching(reason) }],
    });
    expect(manifestOf(folder).conversations).toMatchObject([{ id: "b" }]);
    expect(filesIn(folder)).toHaveLength(1);
  });

  it.each(IMPORT_FAULTS)("%s fails verify", async (_, sql, reason) => {
    const file = await saved(hermesHome(TWO), "json", { session: "a" });
    spoilTrialImports("fragile", sql);
    const report = await verifyFiles(file);
    expect(report.ok).toBe(false);
    expect(problemsOf(report)).toMatch(reason);
  });

  it("loses a row fails the verification of a backup", async () => {
    const { folder } = await backedUp();
    spoilTrialImports("fragile", "DELETE FROM messages WHERE id = new.id");
    expect(problemsOf(await verifyBackup(folder))).toMatch(/has message 2 of session 'a'/);
  });

  it("loses a new row leaves the last proven file in the backup", async () => {
    const { home, folder } = await backedUp();
    change(home, "INSERT INTO messages (session_id, role, content, timestamp) VALUES ('b', 'user', 'new', 2e9)");
    spoilTrialImports("new", "DELETE FROM messages WHERE id = new.id");
    expect(await backup(home, folder)).toMatchObject({ failed: [{ id: "b" }] });
    const target = newHome();
    await restore(target, folder);
    expect(await transcriptOf(target, "b")).toEqual(["user: three"]);
  });
});

describe.each([
  ["at the end", [user("one"), user("lost")]],
  ["before an undo of something else", [user("one"), user("lost"), undone(user("oops"))]],
  ["after an undo of the same words", [undone(user("lost")), user("lost")]],
  ["in the middle", [user("one"), user("lost"), assistant("fine"), user("two")]],
])("a row that the projection drops %s", (_, rows) => {
  const LOST = /lacks message 2 of session 's' .* nobody undid/;

  it("keeps the file out of a backup", async () => {
    misleadProjection("lost");
    const { failed } = await backup(hermesHome([{ id: "s", rows }]), tempDir());
    expect(failed).toMatchObject([{ id: "s", reason: expect.stringMatching(LOST) }]);
  });

  it("fails verify against the home, although the save and the home's snapshot agree", async () => {
    const home = hermesHome([{ id: "s", rows }]);
    misleadProjection("lost");
    expect(problemsOf(await verifyFiles(await saved(home), { against: at(home) }))).toMatch(LOST);
  });
});

it("fails verify against a home whose conversation has gone on in another session", async () => {
  const home = hermesHome(TWO);
  const file = await saved(home, "json", { session: "a" });
  change(home, "UPDATE sessions SET end_reason = 'compression' WHERE id = 'a'");
  change(home, "UPDATE sessions SET parent_session_id = 'a' WHERE id = 'b'");
  expect(problemsOf(await verifyFiles(file, { against: at(home) }))).toMatch(/lacks session 'b'/);
});

describe("a backup's file", () => {
  it("is not restored once it has been altered, even into a sound snapshot", async () => {
    const { folder } = await backedUp();
    const path = pathOf(folder, "b");
    writeFileSync(path, gzipSync(String(gunzipSync(readFileSync(path))).replace("three", "other")));
    expect(await restore(newHome(), folder)).toMatchObject({ added: 1, refused: 1 });
  });

  it.each([{ live: 7 }, { id: "another" }])("fails verify when the manifest says %o", async (claim) => {
    const { folder } = await backedUp();
    const manifest = manifestOf(folder);
    Object.assign(manifest.conversations[0], claim);
    writeManifest(folder, manifest);
    expect(problemsOf(await verifyBackup(folder))).toMatch(/does not hold what the manifest says/);
  });

  it("stays beside the new one when a text has changed, even to one of the same length", async () => {
    const { home, folder } = await backedUp();
    change(home, "UPDATE messages SET content = 'thre3' WHERE content = 'three'");
    expect(await backup(home, folder)).toMatchObject({ written: 1, warnings: [expect.stringContaining("vanished")] });
    expect(filesIn(folder)).toHaveLength(3);
  });

  it("stays beside the new one when the conversation has lost its first session", async () => {
    const { home, folder } = await backedUp({}, [
      { id: "a", end_reason: "compression", rows: [user("one")] },
      { id: "b", parent_session_id: "a", rows: [user("two")] },
    ]);
    change(
      home,
      `UPDATE sessions SET parent_session_id = NULL;
       DELETE FROM messages WHERE session_id = 'a'; DELETE FROM sessions WHERE id = 'a'`,
    );
    expect((await backup(home, folder)).warnings).toEqual([expect.stringContaining("vanished")]);
    expect(filesIn(folder)).toHaveLength(2);
  });

  it("stays when neither the manifest nor the home has its conversation, since it may be the only copy", async () => {
    const { folder } = await backedUp();
    const [stray, manifest] = [pathOf(folder, "b"), manifestOf(folder)];
    writeManifest(folder, { ...manifest, conversations: manifest.conversations.filter(({ id }) => id !== "b") });
    await backup(hermesHome(TWO.slice(0, 1)), folder);
    expect(statSync(stray).isFile()).toBe(true);
  });
});

it("leaves alone a backup that a newer turnkeep wrote", async () => {
  const { home, folder } = await backedUp();
  writeManifest(folder, { ...manifestOf(folder), turnkeep_backup: 99 });
  await expect(backup(home, folder)).rejects.toThrow(/newer turnkeep/);
  expect(manifestOf(folder).turnkeep_backup).toBe(99);
});

describe("an encrypted backup", () => {
  it("has no plain draft in its folder while a file is being proven", async () => {
    const [folder, seen] = [tempDir(), []];
    onScratchStore(() => seen.push(filesIn(folder)));
    await backup(hermesHome(TWO.slice(1)), folder, await keyFor("one"));
    expect(seen).toEqual([[]]);
  });

  it("is not begun in a folder of plain files", async () => {
    const { home, folder } = await backedUp();
    await expect(backup(home, folder, await keyFor("one"))).rejects.toThrow(/is not encrypted/);
  });

  it("is written again for another key", async () => {
    const { home, folder } = await backedUp(await keyFor("one"));
    expect(await backup(home, folder, await keyFor("two"))).toMatchObject({ written: 2 });
    const identity = [join(tempDir(), "key")];
    writeFileSync(identity[0], identityOf("two"));
    expect(await restore(newHome(), folder, { identity })).toMatchObject({ added: 2 });
  });

  it("shows damage without its key", async () => {
    const { folder } = await backedUp(await keyFor("one"));
    writeFileSync(pathOf(folder, "a"), "rot");
    expect(problemsOf(await verifyBackup(folder))).toMatch(/SHA-256/);
  });
});

it.each([
  [{ file: "profiles/../../x" }, "conversations[0].file"],
  [{ fingerprint: undefined }, "conversations[0].fingerprint"],
  [{ sessions: [{ id: "a", rows: 1, digest: "", last_row_id: 1, left_out: [[1]] }] }, "sessions[0].left_out[0]"],
])("names the field of a manifest that says %o", async (claim, field) => {
  const { folder } = await backedUp();
  const manifest = manifestOf(folder);
  Object.assign(manifest.conversations[0], claim);
  writeManifest(folder, manifest);
  expect(await verifyBackup(folder)).toMatchObject({ ok: true, warnings: [expect.stringContaining(field)] });
});

describe("a backup of many conversations", () => {
  const many = (rowsOf) => Array.from({ length: 9 }, (_, n) => ({ id: `s${n}`, rows: rowsOf(n) }));

  it("lists them in order, and a failed proof spoils none of those that share its scratch store", async () => {
    const folder = tempDir();
    spoilTrialImports("fragile", "DELETE FROM messages WHERE id = new.id");
    const home = hermesHome(
      many((n) => [user("x".repeat(n % 2 ? 1 : 200_000)), assistant(n === 2 ? "fragile" : "ok")]),
    );
    expect(await backup(home, folder)).toMatchObject({ written: 8, failed: [{ id: "s2" }] });
    expect(manifestOf(folder).conversations.map(({ id }) => id)).toEqual([0, 1, 3, 4, 5, 6, 7, 8].map((n) => `s${n}`));
    expect(filesIn(folder)).toHaveLength(8);
    expect(readdirSync(home)).toEqual(["state.db"]);
  });

  it("proves one that outgrows memory halfway", async () => {
    const rows = [..."abcde"].map((letter) => user(letter.repeat(300_000)));
    const { home, folder } = await backedUp({}, [{ id: "s", rows }]);
    expect(await backup(home, folder)).toMatchObject({ unchanged: 1 });
    const target = newHome();
    await restore(target, folder);
    expect(await transcriptOf(target, "s")).toEqual(await transcriptOf(home, "s"));
  });
});
