import { mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ExportTooLargeError, StoreError, snapshotSchema } from "@turnkeep/core";
import { openStore, resolveProfile } from "@turnkeep/store";
import Ajv from "ajv/dist/2020.js";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { archived, assistant, hermesHome, ROOT, tempDir, undone, user, withDatabase } from "../../../testing/homes.js";
import { exportSessions, importSessions, saveFromStore, saveSession } from "../src/index.js";
import { savedText } from "./helpers.js";

function profileWith(sessions, cap = undefined) {
  const home = hermesHome(sessions);
  if (cap !== undefined) writeFileSync(join(home, "config.yaml"), `sessions:\n  max_export_messages: ${cap}`);
  return resolveProfile({ home });
}
const textOf = (saved) => readFileSync(saved.file, "utf8");
const ROTATED = [
  { id: "a", end_reason: "compression", rows: [archived(user("one")), undone(user("oops")), assistant("two")] },
  { id: "b", parent_session_id: "a", title: "Trip", rows: [user("three \ud83d", { timestamp: "odd" })] },
];

describe("a snapshot", () => {
  it("is the tip with its ancestors, a message a line, and fits the published schema", async () => {
    const text = textOf(await saveSession(profileWith(ROTATED), { format: "json", session: "a" }));
    const snapshot = JSON.parse(text);
    expect(snapshot).toMatchObject({ id: "b", turnkeep: { version: 2 }, ancestors: [{ id: "a" }] });
    expect(snapshot.ancestors[0].messages).toMatchObject([
      archived(user("one")),
      { content: "two", active: 1, compacted: 0 },
    ]);
    expect(text.match(/^ +\{"id":\d.*\},?$/gm)).toHaveLength(3);
    const schema = JSON.parse(readFileSync(join(ROOT, "docs/snapshot.schema.json"), "utf8"));
    expect(schema).toEqual(snapshotSchema());
    const validate = new Ajv({ strictTypes: false }).compile(schema);
    expect(validate(snapshot)).toBe(true);
    expect(validate({ ...snapshot, messages: [undone(user("oops"))] })).toBe(false);
  });

  it("has the same bytes each time, in a private file of its own", async () => {
    const profile = profileWith(ROTATED);
    const saves = await Promise.all([1, 2, 3].map(() => saveSession(profile, { format: "json" })));
    expect(new Set(saves.map(textOf)).size).toBe(1);
    expect(readdirSync(join(profile.dir, "sessions/saved")).sort()).toEqual([
      "b.trip.2.json",
      "b.trip.3.json",
      "b.trip.json",
    ]);
    expect(statSync(saves[0].file).mode & 0o777).toBe(0o600);
  });
});

describe("the cap", () => {
  it("passes exactly the limit, counting each stored session alone and no undone row", async () => {
    expect(await saveSession(profileWith(ROTATED, 2), { format: "md" })).toMatchObject({ messages: 3 });
  });

  it("names the stored session that is too large, and never falls back to memory", async () => {
    const memory = { id: "b", model: null, started_at: 1, system_prompt: null, messages: [] };
    const error = await saveSession(profileWith(ROTATED, 1), { format: "md", memory }).catch((caught) => caught);
    expect(error).toBeInstanceOf(ExportTooLargeError);
    expect(error.sessionId).toBe("a");
  });
});

describe("the fallback", () => {
  const memory = { id: "b", model: "m", started_at: 1, system_prompt: "Be brief.", messages: [user("remembered")] };

  it.each(["json", "md", "html"])("saves a session with no stored row as %s, and says so twice", async (format) => {
    const saved = await saveSession(resolveProfile({ home: tempDir() }), { format, memory });
    expect(saved.warnings).toEqual([expect.stringContaining("archived turns may be missing")]);
    expect(textOf(saved)).toContain(saved.warnings[0]);
    expect(textOf(saved)).toContain("remembered");
  });

  it("starts again when the store fails halfway through", async () => {
    const profile = profileWith(ROTATED);
    const failing = {
      read: (use) =>
        openStore(profile).read((reader) => {
          const rows = reader.rows.bind(reader);
          reader.rows = (id, detail) => {
            if (id === "b" && detail !== "outline") throw new StoreError("gone");
            return rows(id, detail);
          };
          return use(reader);
        }),
    };
    const saved = await saveFromStore(failing, { format: "json", memory }, profile);
    expect(Object.keys(JSON.parse(textOf(saved)))).toEqual([
      "id",
      "model",
      "started_at",
      "system_prompt",
      "turnkeep",
      "messages",
    ]);
    expect(readdirSync(dirname(saved.file))).toHaveLength(1);
  });
});

describe("files", () => {
  it("gives awkward ids names of their own, inside the folder", async () => {
    const ids = ["../up", "a:b", "a/b", "A_b", "a_b", "con", "x".repeat(400)];
    const folder = join(tempDir(), "out");
    const { files } = await exportSessions(profileWith(ids.map((id) => ({ id }))), {
      format: "json",
      target: folder,
      force: true,
    });
    expect(new Set(readdirSync(folder).map((name) => name.toLowerCase())).size).toBe(ids.length);
    for (const file of files) expect(basename(file)).toMatch(/^(?!con\.)[\w+]{1,80}\.json$/);
  });

  it("links a folder of pages from an index", async () => {
    const profile = profileWith([...ROTATED, { id: "index" }]);
    const { files, index } = await exportSessions(profile, { format: "html", force: true });
    expect(index).toBe(join(profile.dir, "session-exports", "index.html"));
    const links = Array.from(readFileSync(index, "utf8").matchAll(/href="([^"]*\.html)"/g), ([, link]) =>
      join(dirname(index), decodeURIComponent(link)),
    );
    expect(links.sort()).toEqual(files.sort());
  });

  it("replaces a file only when forced, and the database never", async () => {
    const profile = profileWith(ROTATED);
    const target = join(profile.dir, "out", "mine.md");
    mkdirSync(dirname(target));
    writeFileSync(target, "mine");
    await expect(saveSession(profile, { format: "md", target })).rejects.toThrow(/--force/);
    expect(readFileSync(target, "utf8")).toBe("mine");
    expect(textOf(await saveSession(profile, { format: "md", target, force: true }))).toContain("# Trip");
    await expect(
      saveSession(profile, { format: "md", target: join(profile.dir, "state.db"), force: true }),
    ).rejects.toThrow(/database/);
  });
});

it("writes any text exactly, in rows of any size and in columns that fill late", async () => {
  const awkward = `"\\/\u0001\u001f\u007f\u2028\ufeff海🙂\0after`;
  const texts = [
    "",
    "\0lead",
    awkward,
    awkward.repeat(50),
    awkward.repeat(9000),
    ...Array.from({ length: 300 }, (_, n) => `row ${n}`),
  ];
  const rows = [...texts.map((text) => user(text)), assistant("late", { reasoning: "why" })];
  const home = hermesHome([{ id: "s", rows }]);
  withDatabase(home, (db) =>
    db.exec("UPDATE messages SET content = hex(zeroblob(300)) || x'ff62' WHERE content = 'late'"),
  );
  const { messages } = JSON.parse(await savedText(home));
  expect(messages.map(({ content }) => content)).toEqual([...texts, `${"0".repeat(600)}\ufffdb`]);
  expect(messages.map(({ reasoning }) => reasoning)).toEqual([...texts.map(() => null), "why"]);
});

describe("temporary files", () => {
  it("removes a draft that was abandoned a day ago, and no other file", async () => {
    const target = tempDir();
    const hoursOld = { ".turnkeep-0123456789ab.tmp": 25, ".turnkeep-ba9876543210.tmp": 23, ".turnkeep-notes.tmp": 25 };
    for (const [name, hours] of Object.entries(hoursOld)) {
      writeFileSync(join(target, name), "");
      utimesSync(join(target, name), 0, Date.now() / 1000 - hours * 3600);
    }
    const { file } = await saveSession(profileWith(ROTATED), { format: "md", target });
    expect(readdirSync(target).sort()).toEqual([...Object.keys(hoursOld).slice(1), basename(file)]);
  });

  it("gives no name to the copy of a stream", async () => {
    const [profile, temporary] = [resolveProfile({ home: tempDir() }), tempDir()];
    vi.stubEnv("TMPDIR", temporary);
    onTestFinished(vi.unstubAllEnvs);
    let meanwhile = ["not looked at"];
    function* bytes() {
      yield Buffer.from('{"id":"s","messages":');
      meanwhile = readdirSync(temporary);
      yield Buffer.from('[{"role":"user","content":"hello"}]}');
    }
    const report = await importSessions(profile, { sources: [{ name: "stdin", bytes: bytes() }] });
    expect(report.conversations).toMatchObject([{ id: "s" }]);
    expect(meanwhile).toEqual([]);
  });
});
