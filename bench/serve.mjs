// node bench/serve.mjs [--few 500] [--many 50000] [--rows 100000] [--runs 41] [--postgres] [--keep DIR]
// How long `turnkeep serve` takes to answer, with few conversations and with many, and for a long one.
// Making the histories takes minutes. With --keep they stay in that folder, for the next run.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import Database from "better-sqlite3";
import { startPostgres } from "../testing/postgres-server.mjs";
import { makeHome } from "./homes.mjs";
import { programPath, turnkeepWith } from "./measure.mjs";

const option = (value) => ({ type: "string", default: value });
const { values } = parseArgs({
  options: {
    ...{ few: option("500"), many: option("50000"), rows: option("100000"), runs: option("41") },
    postgres: { type: "boolean" },
    keep: { type: "string" },
  },
});
const [few, many, rows, runs] = [values.few, values.many, values.rows, values.runs].map(Number);

const scratch = values.keep ? resolve(values.keep) : mkdtempSync(join(tmpdir(), "turnkeep-bench-"));
const servers = [];
process.on("exit", () => {
  for (const server of servers) server.kill();
  if (!values.keep) rmSync(scratch, { recursive: true, force: true });
});
const postgres = values.postgres ? await startPostgres() : undefined;
if (postgres) servers.push(postgres);

/** Conversations of five messages, over a year and in 40 projects. Only big-7 has the word needle-big-7x. */
function smallOnes(home, sessions) {
  const db = new Database(join(makeHome(home, { rows: sessions * 4, sessions, needles: true }), "state.db"));
  db.exec(`UPDATE sessions SET cwd = '/srv/project-' || (rowid % 40), started_at = 1700000000 + rowid * ${31_536_000 / sessions};
    UPDATE messages SET timestamp = id % 5 + (SELECT started_at FROM sessions WHERE id = session_id)`);
  db.close();
}

/** Syncs a home, and serves its history. Gives a function that times one page. */
async function serving(name, fill) {
  const HOME = join(scratch, name);
  const env = { HOME, ...(postgres && { TURNKEEP_HISTORY: `${postgres.url}?schema=${name}` }) };
  if (!existsSync(HOME)) fill(join(HOME, ".hermes"));
  turnkeepWith(env, "sync");
  const server = spawn(process.execPath, [programPath("cli"), "serve", "--port", "0"], { env });
  servers.push(server);
  const url = String(await once(server.stdout, "data")).trim();
  const [cookie] = (await fetch(url, { redirect: "manual" })).headers.get("set-cookie").split(";");
  const time = async (view, wanted) => {
    const start = performance.now();
    const text = await (await fetch(new URL(`/turnkeep/${view}`, url), { headers: { cookie } })).text();
    if (wanted && !text.includes(wanted)) throw new Error(`${view} lacks '${wanted}'.`);
    return { ms: performance.now() - start, text };
  };
  while (!(await time("")).text.includes("In sync with")) await sleep(500);
  return time;
}

/** The median of each job. They take turns, so that a busy machine slows all alike. */
async function medians(...jobs) {
  const times = jobs.map(() => []);
  for (let run = 0; run < runs; run++) for (const [at, job] of jobs.entries()) times[at].push((await job()).ms);
  return times.map((all) => all.sort((a, b) => a - b)[runs >> 1]);
}

const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const count = (number) => number.toLocaleString("en");
async function compare(work, small, large) {
  const [a, b] = await medians(small, large);
  row(work, `${a.toFixed(1)} ms`, `${b.toFixed(1)} ms`, (b / a).toFixed(2));
}

const withFew = await serving("few", (home) => smallOnes(home, few));
const withMany = await serving("many", (home) => smallOnes(home, many));
const withLong = await serving("long", (home) => {
  makeHome(home, { rows, name: "long", needles: true });
  makeHome(join(home, "profiles", "short"), { rows: 200, name: "short", needles: true });
  smallOnes(join(home, "profiles", "others"), few);
});

row("Conversations", count(few), count(many), "Ratio");
row("---", "---", "---", "---");
for (const [work, ...page] of [
  ["The list", "", "Older"],
  ["The list, of half a year ago", "?to=2024-05-15", "May 2024"],
  ["A search for a rare word", "?q=needle-big-7x", "Session 7<"],
  ["A conversation", "show?id=big-7", "needle-big-7x"],
])
  await compare(
    work,
    () => withFew(...page),
    () => withMany(...page),
  );

console.log();
row("Messages in a conversation", 200, count(rows), "Ratio");
row("---", "---", "---", "---");
const short = () => withLong("show?id=short-0", "needle-short-0x");
await compare("Opening it", short, () => withLong("show?id=long-0", "Later"));
await compare("Opening its middle", short, () => withLong(`show?id=long-0&part=${Math.ceil(rows / 400)}`, "Later"));
const search = (name) => () => withLong(`?q=needle-${name}-0x`, "<mark>");
await compare("A search for a rare word in it", search("short"), search("long"));
await compare(
  "The list, without it and with it",
  () => withFew("", "Older"),
  () => withLong("", "long-0"),
);
await postgres?.stop();
process.exit();
