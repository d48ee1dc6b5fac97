// node bench/history.mjs [--rows 1000000] [--machines 8] [--runs 3]
// Several machines sync at once into one history, on SQLite and on a PostgreSQL server that this starts.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { postgresPrograms, startPostgres } from "../testing/postgres-server.mjs";
import { makeHome } from "./homes.mjs";
import { median, startTurnkeep, turnkeepWith } from "./measure.mjs";

const option = (value) => ({ type: "string", default: value });
const { values } = parseArgs({ options: { rows: option("1000000"), machines: option("8"), runs: option("3") } });
const [rows, count, runs] = [values.rows, values.machines, values.runs].map(Number);
const ROWS_A_CONVERSATION = 200;

const scratch = mkdtempSync(join(tmpdir(), "turnkeep-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

const machines = Array.from({ length: count }, (_, at) => {
  const [name, HOME] = [`m${at}`, join(scratch, `m${at}`)];
  const sessions = Math.ceil(rows / count / ROWS_A_CONVERSATION);
  makeHome(join(HOME, ".hermes"), { rows: rows / count, sessions, name, seed: at + 2, needles: true });
  return { HOME, TURNKEEP_MACHINE: name };
});

async function measure(place, bytesOf) {
  const start = performance.now();
  const syncs = await Promise.all(machines.map((env) => startTurnkeep({ ...env, TURNKEEP_HISTORY: place }, "sync")));
  const first = { seconds: (performance.now() - start) / 1000, megabytes: Math.max(...syncs) };
  const job = (...args) => median(runs, () => turnkeepWith({ ...machines[0], TURNKEEP_HISTORY: place }, ...args));
  const all = {
    [`${count} machines sync at once`]: first,
    "`sync`, with no change": job("sync"),
    "`search`, a rare word": job("search", "needle-m0-7x"),
    "`search`, two words of every conversation": job("search", "token", "folder"),
    "`list`": job("list"),
    "`save json`, one conversation": job("save", "json", "-", "--history"),
  };
  const cells = Object.entries(all).map(([work, it]) => [
    work,
    `${it.seconds.toFixed(2)} s, ${it.megabytes.toFixed(0)} MB`,
  ]);
  const perMillion = (bytes) => `${((bytes / 1e6) * (1e6 / rows)).toFixed(0)} MB`;
  return [...cells, ["Size for a million messages", perMillion(bytesOf())]];
}

const folder = join(scratch, "history");
const columns = { SQLite: await measure(folder, () => statSync(join(folder, "history.db")).size) };
if (postgresPrograms()) {
  const server = await startPostgres();
  const size = () => execFileSync("psql", [server.url, "-XAtc", "SELECT pg_database_size(current_database())"]);
  columns.PostgreSQL = await measure(server.url, () => Number(size())).finally(server.stop);
} else console.error("PostgreSQL's server is not installed, so only SQLite is measured.");

const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
row(`${rows.toLocaleString("en")} messages`, ...Object.keys(columns));
row("---", ...Object.keys(columns).map(() => "---"));
for (const [at, [work]] of columns.SQLite.entries()) row(work, ...Object.values(columns).map((cells) => cells[at][1]));
const source = machines.reduce((sum, { HOME }) => sum + statSync(join(HOME, ".hermes", "state.db")).size, 0);
console.log(`\nThe homes, with no search index, take ${(source / 1e6).toFixed(0)} MB.`);
