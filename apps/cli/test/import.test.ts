import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { expect, it } from "vitest";
import { hermesHome, insert, query, tempDir, user } from "../../../testing/homes.js";
import { start, turnkeep } from "../../../testing/programs.js";

function exportOf(sessions, rows) {
  const path = join(tempDir(), "all.jsonl");
  const messages = Array.from({ length: rows }, (_, n) => user(`message ${n} ${"word ".repeat(40)}`));
  writeFileSync(
    path,
    Array.from({ length: sessions }, (_, n) => JSON.stringify({ id: `s${n}`, started_at: 1, messages })).join("\n"),
  );
  return path;
}
const sizes = (home) =>
  query(
    home,
    "SELECT (SELECT count(*) FROM messages WHERE session_id = s.id) AS n FROM sessions s WHERE id GLOB 's*'",
  ).map(({ n }) => n);

it("imports, verifies and converts from stdin", async () => {
  const input = (
    await turnkeep(hermesHome([{ id: "s", title: "Plans", rows: [user("hello")] }]), ["save", "json", "-"])
  ).stdout;
  const home = join(tempDir(), "new");
  expect(await turnkeep(home, ["sessions", "import", "-"], { input })).toEqual({
    status: 0,
    stdout: `added    s "Plans" (1 message)
To continue it: turnkeep chat --home ${home} --resume s
1 added, 0 updated, 0 skipped, 0 refused.
`,
    stderr: "",
  });
  expect(await turnkeep(home, ["verify", "-", "--against-home"], { input })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^OK/),
  });
  expect((await turnkeep(undefined, ["convert", "-", "md", "-"], { input })).stdout).toContain("hello");
});

it.each([
  ["sessions", "import", "-"],
  ["verify", "-"],
  ["convert", "-", "md"],
])("fails %s on a cut file in one line", async (...args) => {
  const home = join(tempDir(), "new");
  expect(await turnkeep(home, args, { input: '{"id":"s",\n"mess' })).toEqual({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(/^stdin, line 2: [^\n]*\n$/),
  });
  expect(existsSync(home)).toBe(false);
});

it("costs a second writer no write, and takes more than Hermes' importer does", async () => {
  const home = hermesHome([{ id: "agent" }]);
  const run = start("cli", ["--home", home, "sessions", "import", exportOf(600, 2), exportOf(1, 15_000)]);
  const hermes = new Database(join(home, "state.db"), { timeout: 20_000 });
  let written = 0;
  while (run.child.exitCode === null) {
    insert(hermes, "messages", { session_id: "agent", timestamp: ++written, ...user("turn") });
    await sleep(5);
  }
  hermes.close();
  expect((await run.done).stdout).toContain("600 added, 1 updated");
  expect(query(home, "SELECT count(*) AS n FROM messages WHERE session_id = 'agent'")).toEqual([{ n: written }]);
  expect(Math.max(...sizes(home))).toBe(15_000);
});

it("leaves no half conversation when it is killed, and finishes when run again", async () => {
  const [home, file] = [hermesHome(), exportOf(12, 2000)];
  for (const delay of [0, 7, 20, 45]) {
    const before = sizes(home).length;
    const run = start("cli", ["--home", home, "sessions", "import", file]);
    while (sizes(home).length === before && run.child.exitCode === null) await sleep(2);
    await sleep(delay);
    run.child.kill("SIGKILL");
    await run.done;
    expect(new Set(sizes(home))).toEqual(new Set([2000]));
    expect(query(home, "PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
  }
  expect((await turnkeep(home, ["sessions", "import", file])).status).toBe(0);
  expect(sizes(home)).toEqual(Array(12).fill(2000));
});
