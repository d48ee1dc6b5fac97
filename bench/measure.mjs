// Times whole processes, and takes their peak memory.
import { spawnSync } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const programPath = (app) => fileURLToPath(new URL(`../apps/${app}/dist/main.js`, import.meta.url));

const REPORT_PEAK = `data:text/javascript,import { writeSync } from "node:fs";
  process.on("exit", () => writeSync(3, String(process.resourceUsage().maxRSS)));`;

function time(command, args, stdout = "ignore") {
  const start = performance.now();
  const result = spawnSync(command, args, { stdio: ["ignore", stdout, "pipe", "pipe"] });
  const seconds = (performance.now() - start) / 1000;
  if (result.status !== 0) throw new Error(`${command} failed: ${result.error?.message ?? result.stderr}`);
  return { seconds, megabytes: (Number(result.output[3]) * 1024) / 1e6 };
}

export const turnkeep = (...args) => time(process.execPath, ["--import", REPORT_PEAK, programPath("cli"), ...args]);

/** SQLite's own shell, dumping the kept rows with no rules applied. */
export function yardstick(home, file) {
  const out = openSync(file, "w");
  const sql = "select * from messages where session_id='big-0' and (active or compacted) order by id";
  try {
    return time("sqlite3", ["-readonly", "-json", join(home, "state.db"), sql], out);
  } finally {
    closeSync(out);
  }
}

/** The median time of several runs, and the highest peak. */
export function median(runs, job) {
  const results = Array.from({ length: runs }, job).sort((a, b) => a.seconds - b.seconds);
  return { seconds: results[runs >> 1].seconds, megabytes: Math.max(...results.map((result) => result.megabytes)) };
}
