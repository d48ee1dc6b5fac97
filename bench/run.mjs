// npm run bench -- [--only REGEX] [--scale 1] [--runs 3]
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { inputOf, JOBS } from "./jobs.mjs";
import { latencyDuringSave } from "./latency.mjs";
import { median, memoised } from "./measure.mjs";

const option = (value) => ({ type: "string", default: value });
const { values } = parseArgs({ options: { only: option(""), scale: option("1"), runs: option("3") } });
const [scale, runs] = [values.scale, values.runs].map(Number);
const isWanted = (name) => new RegExp(values.only).test(name);
const scaled = ({ rows, sessions }, factor) => ({
  rows: Math.ceil(rows * factor),
  sessions: sessions && Math.ceil(sessions * factor),
});

const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const HEADINGS = ["Work", "Rows", "Conversations", "Seconds", "CPU", "Yardstick", "× yardstick", "At most", "Peak MB"];
const wanted = JOBS.filter(({ name }) => isWanted(name));
if (wanted.length > 0) {
  row(...HEADINGS, "× a tenth");
  row(...Array(HEADINGS.length + 1).fill("---"));
}

/** The seconds of each yardstick on each input, which several jobs share. */
const unitsOf = memoised((input) => memoised((yardstick) => median(runs, () => yardstick(input)).seconds));

for (const { name, shape, yardstick, target, isLong, run } of wanted) {
  const input = inputOf(scaled(shape, scale));
  const unit = unitsOf(input)(yardstick);
  const count = isLong ? 1 : runs;
  const { seconds, cpu, megabytes } = median(count, () => run(input));
  const tenth = shape.sessions && median(count, () => run(inputOf(scaled(shape, scale / 10))));
  row(
    name,
    ...[input.rows, input.sessions].map((number) => number.toLocaleString("en")),
    ...[seconds, cpu, unit, seconds / unit].map((number) => number.toFixed(2)),
    target ?? "",
    megabytes.toFixed(0),
    tenth ? (seconds / tenth.seconds).toFixed(1) : "",
  );
}

if (isWanted("rpc")) {
  const { calls, p99, worst } = await latencyDuringSave(inputOf(scaled({ rows: 100_000 }, scale)).home);
  console.log(
    `\nRPC: ${calls} calls during the large save; 99th percentile ${p99.toFixed(0)} ms, worst ${worst.toFixed(0)} ms.`,
  );
}

if (isWanted("sync")) {
  const sync = fileURLToPath(new URL("sync.mjs", import.meta.url));
  const args = [sync, "--logs", String(Math.ceil(2000 * scale)), "--runs", values.runs];
  console.log();
  process.exitCode = spawnSync(process.execPath, args, { stdio: "inherit" }).status ?? 1;
}
