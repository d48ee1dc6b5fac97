// Reading a home that is on a full disk, or damaged.
import { spawnSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { damagedHome, hermesHome, insert, tempDir, user, withDatabase } from "../../../testing/homes.js";
import { turnkeep } from "../../../testing/programs.js";
import { has } from "../../../testing/system.mjs";

const UNSHARE = ["unshare", "--map-root-user", "--mount"];
const canMount = spawnSync(UNSHARE[0], [...UNSHARE.slice(1), "mount", "-t", "tmpfs", "none", tempDir()]).status === 0;

// Some containers and hardened systems allow no mount namespace.
describe.runIf(has("Linux, and root or user namespaces", canMount))("a home on a full disk", () => {
  /** Saves from a copy of the home on a disk that only this command sees, and that `fill` uses up. */
  function saveFrom(home, fill, env = {}) {
    const script = `mount -t tmpfs -o size=1m,nr_inodes=32 none "$DISK" && cp "$FROM"/* "$DISK" || exit 99
        (cd "$DISK"; ${fill}) 2>/dev/null; exec "$@"`;
    const disk = tempDir();
    return turnkeep(disk, ["save", "md", "-"], {
      via: [...UNSHARE, "sh", "-c", script, "sh"],
      env: { DISK: disk, FROM: home, ...env },
    });
  }
  const [NO_ROOM, NO_INODES] = ["cat /dev/zero > filler", "touch $(seq 40)"];

  it.each([NO_ROOM, NO_INODES])("is saved after `%s`", async (fill) => {
    const saved = await saveFrom(hermesHome([{ id: "s", rows: [user("keep me")] }]), fill);
    expect(saved).toMatchObject({ status: 0, stdout: expect.stringContaining("keep me") });
  });

  it("is saved with the turns that a crash left in its log", async () => {
    const [home, crashed] = [hermesHome([{ id: "s", rows: [user("keep me")] }]), tempDir()];
    withDatabase(home, (db) => {
      insert(db, "messages", { session_id: "s", timestamp: 1_790_000_000, ...user("in the log") });
      for (const name of ["state.db", "state.db-wal"]) copyFileSync(join(home, name), join(crashed, name));
    });
    expect(await saveFrom(crashed, NO_ROOM)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("in the log"),
    });
  });
});

const IDS = Array.from({ length: 9 }, (_, at) => `s${at}`);

describe.each(["messages", "by_time", "sessions"])("one damaged page of %s", (tree) => {
  const home = damagedHome(tree);
  function expectAllButNamed({ status, stderr }, ids) {
    const named = Array.from(stderr.matchAll(/Could not read '(\w+)': .* is damaged/g), ([, id]) => id);
    expect([status, [...new Set(ids), ...named].sort()]).toEqual([1, IDS]);
    // A page of an index can hold the end of one conversation and the start of the next.
    expect(named.length).toBeOneOf([1, 2]);
  }

  it("leaves the other conversations in a backup", async () => {
    const { status, stdout } = await turnkeep(home, ["backup", tempDir(), "--json"]);
    const { written, failed } = JSON.parse(stdout);
    expect([status, written + failed.length]).toEqual([1, IDS.length]);
    expect(failed.length).toBeOneOf([1, 2]);
  });

  it("leaves the other conversations in a list", async () => {
    const run = await turnkeep(home, ["sessions", "list", "--json"]);
    expectAllButNamed(
      run,
      JSON.parse(run.stdout).map(({ id }) => id),
    );
  });

  it("leaves the other conversations in a search", async () => {
    const run = await turnkeep(home, ["sessions", "search", "hello", "--limit", "0", "--json"]);
    expectAllButNamed(
      run,
      JSON.parse(run.stdout).map((hit) => hit.session_id),
    );
  });

  it("leaves the other conversations in an export", async () => {
    const folder = tempDir();
    const run = await turnkeep(home, ["sessions", "export", join(folder, "all.jsonl.gz"), "--redact"]);
    const lines = String(gunzipSync(readFileSync(join(folder, "all.jsonl.gz"))))
      .trim()
      .split("\n");
    expectAllButNamed(
      run,
      lines.map((line) => JSON.parse(line).id),
    );
    expect(readdirSync(folder)).toEqual(["all.jsonl.gz"]);
  });
});
