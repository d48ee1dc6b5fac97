import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { archived, assistant, hermesHome, tempDir, undone, user } from "../../../testing/homes.js";
import { programPath, turnkeep } from "../../../testing/programs.js";
import { hasPosix, homeAt } from "../../../testing/system.mjs";

const SESSIONS = [
  {
    id: "ab1",
    title: "Old \x1b[31mplans",
    model: "Small",
    cwd: "/src/app",
    input_tokens: 10,
    end_reason: "compression",
    rows: [user("one")],
  },
  {
    id: "ab2",
    parent_session_id: "ab1",
    rows: [archived(user("two")), undone(user("oops")), user("three"), assistant("four")],
  },
  { id: "ac", source: "telegram", title: "Bot", cwd: "/src/apple", started_at: 1_790_000_000, rows: [user("five")] },
];
const lines = (text) => text.trim().split("\n");
const idsIn = (jsonl) => lines(jsonl).map((line) => JSON.parse(line).id);
const bigHome = () => hermesHome([{ id: "big", rows: Array(1000).fill(user("wörd ".repeat(300))) }]);

function expectFailure({ status, stdout, stderr }, code, message) {
  expect({ status, stdout, lines: lines(stderr) }).toEqual({
    status: code,
    stdout: "",
    lines: [expect.stringMatching(message)],
  });
}

it("makes a demo whose files lack the undone turn", async () => {
  const cwd = tempDir();
  const { status, stdout } = await turnkeep(undefined, ["demo"], { cwd });
  expect([status, stdout]).toEqual([0, expect.stringContaining("2 compactions")]);
  const folder = join(cwd, "turnkeep-demo/sessions/saved");
  const texts = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  expect(texts.map((text) => [text.includes("two in March"), text.includes("on the 1st")])).toEqual(
    Array(3).fill([true, false]),
  );
  expectFailure(await turnkeep(undefined, ["demo", "turnkeep-demo"], { cwd }), 1, /already in use/);
});

describe("save", () => {
  it("names the conversation on stderr and the file on stdout, with ~ expanded", async () => {
    const cwd = tempDir();
    const { stdout, stderr } = await turnkeep(hermesHome(SESSIONS), ["save", "Markdown", "~/a.md"], { cwd });
    expect(stdout).toBe(`${join(cwd, "a.md")}\n`);
    expect(stderr).toMatch(/^Saved ab2 .*4 messages/);
  });

  it.runIf(hasPosix())("gives a slow reader every byte, and an early quitter no stack trace", async () => {
    const home = bigHome();
    const through = (reader) =>
      spawnSync(
        "sh",
        ["-c", `"$0" "$1" --home "$2" save json - | ${reader}`, process.execPath, programPath("cli"), home],
        { maxBuffer: 1e8, env: { PATH: process.env.PATH, ...homeAt(home) } },
      );
    const file = readFileSync((await turnkeep(home, ["save", "json"])).stdout.trim());
    expect(through("(sleep 1; cat)").stdout.equals(file)).toBe(true);
    expect(String(through("head -c 10").stderr)).toMatch(/^Saved big[^\n]*\n$/);
  });

  it.runIf(hasPosix())("reads a home that it may not write to", async () => {
    const home = hermesHome(SESSIONS);
    chmodSync(join(home, "state.db"), 0o444);
    chmodSync(home, 0o555);
    // Root writes anywhere, unless it gives up that right.
    const via = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] : [];
    expect((await turnkeep(home, ["save", "md", "-"], { via })).stdout).toContain("three");
    expectFailure(await turnkeep(home, ["save", "md"], { via }), 1, /permission denied/);
    chmodSync(home, 0o755);
    expect((await turnkeep(home, ["save", "md", "-"], { via })).stdout).toContain("three");
    expect(readdirSync(home)).toEqual(["state.db"]);
  });

  it.runIf(hasPosix())("leaves no partial file when the disk takes no more", async () => {
    const cwd = tempDir();
    const via = ["sh", "-c", 'ulimit -f 200; exec "$@"', "sh"];
    expectFailure(await turnkeep(bigHome(), ["save", "json", "out.json"], { cwd, via }), 1, /Cannot write .*out\.json/);
    expect(readdirSync(cwd)).toEqual([]);
  });

  const spoil = (name, change) => (home) => writeFileSync(join(home, name), change(home));
  it.each([
    ["an unknown id", ["md", "--session", "zz"], 1, /No conversation has .* 'zz'/],
    ["an ambiguous id", ["md", "--session", "a"], 1, /several conversations: ab2, ac/],
    ["an unknown profile", ["md", "-p", "work"], 1, /Profile 'work' does not exist/],
    ["an unknown format", ["pdf"], 2, /json, md or html/],
    ["an unwritable target", ["md", "no/such/a.md"], 1, /folder does not exist/],
    ["a file that is no database", ["md"], 1, /not a SQLite database/, spoil("state.db", () => "text ".repeat(500))],
    [
      "a damaged database",
      ["md"],
      1,
      /is damaged/,
      spoil("state.db", (home) => readFileSync(join(home, "state.db")).fill(7, 4096)),
    ],
    ["broken YAML", ["md"], 1, /not valid YAML/, spoil("config.yaml", () => "a: [")],
    [
      "a session over the cap",
      ["html"],
      3,
      /^Session 'ab2' .* --format html`/,
      spoil("config.yaml", () => "sessions: {max_export_messages: 2}"),
    ],
  ])("refuses %s in one line", async (_, args, code, message, prepare = () => {}) => {
    const home = hermesHome(SESSIONS);
    prepare(home);
    expectFailure(await turnkeep(home, ["save", ...args]), code, message);
    expect(existsSync(join(home, "sessions"))).toBe(false);
  });

  it("does not create a missing home", async () => {
    const home = join(tempDir(), "missing");
    expectFailure(await turnkeep(home, ["save", "md"]), 1, /There is no home at/);
    expect(existsSync(home)).toBe(false);
  });
});

describe("sessions", () => {
  const home = hermesHome(SESSIONS);

  it("lists a line for each conversation, with no terminal codes", async () => {
    const { stdout } = await turnkeep(home, ["sessions", "list"]);
    expect(lines(stdout).slice(1)).toEqual([
      expect.stringMatching(/^ac /),
      expect.stringMatching(/^ab2 .* 2 +2 +1 {2}Old {1}\[31mplans$/),
    ]);
    expect(JSON.parse((await turnkeep(home, ["sessions", "list", "--json", "--limit", "1"])).stdout)).toMatchObject([
      { id: "ac", title: "Bot" },
    ]);
  });

  it.each([
    [[], ["ab1", "ab2", "ac"]],
    [
      ["--session-id", "ab1", "--source", "telegram"],
      ["ab1", "ab2"],
    ],
    [["--source", "telegram"], ["ac"]],
    [["--after", "2026-09-01"], ["ac"]],
    [
      ["--cwd", "/src/app", "--model", "small", "--min-tokens", "10"],
      ["ab1", "ab2"],
    ],
  ])("exports with %j", async (flags, ids) => {
    expect(idsIn((await turnkeep(home, ["sessions", "export", "-", ...flags])).stdout)).toEqual(ids);
  });

  it("exports only the prompts", async () => {
    const { stdout } = await turnkeep(home, ["sessions", "export", "-", "--only", "user-prompts"]);
    expect(lines(stdout).map((line) => JSON.parse(line).text)).toEqual(["one", "two", "three", "five"]);
  });

  it("writes nothing in a dry run, and refuses an empty window", async () => {
    const cwd = tempDir();
    expect(
      lines((await turnkeep(home, ["sessions", "export", "out", "--format", "md", "--dry-run"], { cwd })).stdout),
    ).toHaveLength(2);
    expectFailure(
      await turnkeep(home, ["sessions", "export", "x", "--newer-than", "1d", "--older-than", "2d"], { cwd }),
      2,
      /empty window/,
    );
    expect(readdirSync(cwd)).toEqual([]);
  });

  it("writes the others when one is over the cap, and that one by its id", async () => {
    const capped = hermesHome(SESSIONS);
    writeFileSync(join(capped, "config.yaml"), "sessions: {max_export_messages: 2}");
    const many = await turnkeep(capped, ["sessions", "export", "-"]);
    expect([many.status, idsIn(many.stdout), many.stderr]).toEqual([
      3,
      ["ac"],
      expect.stringContaining("Session 'ab2' has more than 2"),
    ]);
    expect((await turnkeep(capped, ["sessions", "export", "-", "--session-id", "ab2"])).status).toBe(0);
  });
});

it("lists all with --limit 0, and takes the format from a name that ends in .gz", async () => {
  const home = hermesHome(Array.from({ length: 21 }, (_, at) => ({ id: `s${at}`, rows: [user("hello")] })));
  expect(JSON.parse((await turnkeep(home, ["sessions", "list", "--limit", "0", "--json"])).stdout)).toHaveLength(21);
  const file = join(tempDir(), "chat.md.gz");
  await turnkeep(home, ["sessions", "export", file, "--session-id", "s0"]);
  expect(String(gunzipSync(readFileSync(file)))).toMatch(/^# /);
});
