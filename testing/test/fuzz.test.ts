// TURNKEEP_FUZZ_RUNS makes it longer, and TURNKEEP_SEED takes other mutations.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, it } from "vitest";
import { SEEDS } from "../fuzz/seeds.mjs";
import { ROOT, tempDir } from "../homes.js";

const RUNS = Number(process.env.TURNKEEP_FUZZ_RUNS ?? 60);
const SEED = process.env.TURNKEEP_SEED ?? "1";
const TIME_CAP = 180_000 + RUNS * 200;

it.each(Object.keys(SEEDS))(
  "reads or refuses any mutation of the %s shape, under a cap on memory and time",
  (shape) => {
    const script = join(ROOT, "testing", "fuzz", "readers.mjs");
    const { status, stdout, stderr } = spawnSync(
      process.execPath,
      ["--max-old-space-size=256", script, shape, tempDir(), SEED, String(RUNS)],
      { timeout: TIME_CAP, killSignal: "SIGKILL", encoding: "utf8", maxBuffer: 2 ** 28 },
    );
    expect(status, stderr.slice(-3000)).toBe(0);
    const { read, refused, faults } = JSON.parse(stdout);
    expect(faults).toEqual({});
    expect(Math.min(read, refused)).toBeGreaterThan(RUNS / 2);
  },
  TIME_CAP + 10_000,
);
