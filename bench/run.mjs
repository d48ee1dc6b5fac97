// npm run bench -- [--rows 100000,1000000] [--runs 3] [--only REGEX]
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { makeHome } from "./homes.mjs";
import { latencyDuringSave } from "./latency.mjs";
import { median, turnkeep, yardstick } from "./measure.mjs";

const { values } = parseArgs({
  options: {
    rows: { type: "string", default: "100000,1000000" },
    runs: { type: "string", default: "3" },
    only: { type: "string", default: "" },
  },
});
const runs = Number(values.runs);
const isWanted = (name) => new RegExp(values.only).test(name);

const scratch = mkdtempSync(join(tmpdir(), "turnkeep-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** A path with nothing at it. */
function fresh(name) {
  rmSync(join(scratch, name), { recursive: true, force: true });
  return join(scratch, name);
}

function bigHome(shape) {
  const home = makeHome(fresh("home"), shape);
  writeFileSync(join(home, "config.yaml"), "sessions:\n  max_export_messages: 0\n");
  // Redaction has more to do once it knows a secret.
  writeFileSync(join(home, ".env"), `SOME_API_KEY=${randomUUID()}\n`);
  return home;
}

function jobsOn(home) {
  const save =
    (format, ...more) =>
    () =>
      turnkeep("--home", home, "save", format, fresh("out"), ...more);
  const snapshot = fresh("snapshot.json");
  turnkeep("--home", home, "save", "json", snapshot);
  const importInto = (target) => turnkeep("--home", target, "sessions", "import", "--offline", snapshot);
  return {
    "save json": save("json"),
    "save md": save("md"),
    "save html": save("html"),
    "save md redact": save("md", "redact"),
    "sessions search": () => turnkeep("--home", home, "sessions", "search", "#4242 "),
    "import into a new home": () => importInto(fresh("target")),
    "import into Hermes": () => importInto(makeHome(fresh("target"), { sessions: 0, search: true })),
  };
}

const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
row("Work", "Rows", "Seconds", "× yardstick", "Peak MB");
row(...Array(5).fill("---"));

for (const rows of values.rows.split(",").map(Number)) {
  const home = bigHome({ rows });
  const unit = median(runs, () => yardstick(home, fresh("out"))).seconds;
  row("yardstick", rows.toLocaleString("en"), unit.toFixed(2), 1, "");
  for (const [name, job] of Object.entries(jobsOn(home)).filter(([label]) => isWanted(label))) {
    const { seconds, megabytes } = median(runs, job);
    row(name, rows.toLocaleString("en"), seconds.toFixed(2), (seconds / unit).toFixed(2), megabytes.toFixed(0));
  }
}

if (isWanted("small")) {
  const report = (name, home, ...args) => {
    const { seconds, megabytes } = median(runs, () => turnkeep("--home", home, ...args));
    console.log(`\n${name}: ${(seconds * 1000).toFixed(0)} ms, ${megabytes.toFixed(0)} MB.`);
  };
  report("Save of 40 rows", bigHome({ rows: 40 }), "save", "json");
  report("List of 50,000 sessions", bigHome({ rows: 200_000, sessions: 50_000 }), "sessions", "list");
}

if (isWanted("rpc")) {
  const { calls, p99, worst } = await latencyDuringSave(bigHome({ rows: 100_000 }));
  console.log(
    `\nRPC: ${calls} calls during a save of 100,000 rows; 99th percentile ${p99.toFixed(0)} ms, worst ${worst.toFixed(0)} ms.`,
  );
}

if (isWanted("backup")) {
  const [home, folder] = [bigHome({ rows: 200_000, sessions: 2000 }), fresh("backup")];
  const [first, second] = [1, 2].map(() => turnkeep("--home", home, "backup", folder));
  const figures = ({ seconds, megabytes }) => `${seconds.toFixed(1)} s, ${megabytes.toFixed(0)} MB`;
  const ratio = (second.seconds / first.seconds).toFixed(2);
  console.log(
    `\nBackup of 2,000 sessions and 200,000 rows: ${figures(first)}; unchanged: ${figures(second)} (${ratio} of the first).`,
  );
}
