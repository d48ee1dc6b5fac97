import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { query } from "../../../testing/homes.js";
import { startModel } from "../../../testing/model.js";
import { programPath, start, turnkeep } from "../../../testing/programs.js";
import { until } from "../../../testing/rpc-client.js";
import { hasLinux, hasPosix } from "../../../testing/system.mjs";

const model = await startModel();

it("runs each line of a pipe, and fails if one did", async () => {
  const home = model.configure();
  const { status, stdout, stderr } = await turnkeep(home, ["chat"], {
    input: "a\u2028b \x1b[2J\r\n/nonsense\n\noops\n/undo\n/save md",
  });
  expect([status, stderr]).toEqual([2, expect.stringContaining("no command /nonsense")]);
  const [answer, , file] = stdout.trim().split("\n");
  expect(answer).toBe("Re: a\u2028b [2J");
  expect(readFileSync(file, "utf8")).not.toContain("oops");
  expect((await turnkeep(home, ["chat", "--resume", "2"], { input: "/retry\n" })).status).toBe(0);
});

it.runIf(hasPosix())("stores the part of an answer that came before a signal", async () => {
  const home = model.configure();
  const { child, seen, done } = start("cli", ["--home", home, "chat"], { input: "stall\n" });
  await until(() => expect(seen.stdout).toBe("Re: "));
  child.kill("SIGTERM");
  await done;
  expect(query(home, "SELECT content FROM messages")).toEqual([{ content: "stall" }, { content: "Re: " }]);
});

it.runIf(hasLinux())("completes, interrupts and recalls on a terminal", async () => {
  const home = model.configure();
  const terminal = spawn("script", [
    "-qec",
    `'${process.execPath}' '${programPath("cli")}' --home '${home}' chat`,
    "/dev/null",
  ]);
  let screen = "";
  terminal.stdout.on("data", (text) => (screen += text));
  const ended = new Promise((resolve) => terminal.on("close", resolve));
  const type = async (keys, expected) => {
    screen = "";
    terminal.stdin.write(keys);
    await until(() => expect(screen).toContain(expected));
  };
  await until(() => expect(screen).toContain("> "));
  await type("stall once\r", "Re: ");
  await type("\x03", "Interrupted.");
  await type("\x1b[A\r", "Re: stall once");
  await type("/ti", "/ti");
  await type("\t", "tle");
  await type(" Mine\r", "Title: Mine");
  terminal.stdin.write("\x04");
  expect(await ended).toBe(0);
  expect(query(home, "SELECT message_count, end_reason FROM sessions")).toEqual([
    { message_count: 4, end_reason: "cli_close" },
  ]);
});

const LONGEST = 2 ** 24;

it.each([
  [LONGEST, 0, ""],
  [LONGEST + 1, 1, expect.stringContaining("longer than the limit")],
])("takes a piped line of %i characters with status %i, and goes on", async (length, status, stderr) => {
  const run = await turnkeep(model.configure(), ["chat"], { input: `${"/title First".padEnd(length)}\n/title Next\n` });
  expect(run).toMatchObject({ status, stderr, stdout: `${status ? "" : "Title: First\n"}Title: Next\n` });
});

it.each([
  [LONGEST, 0],
  [LONGEST + 1, 1],
])("takes an answer of %i characters with status %i, and stores what came", async (length, status) => {
  const home = model.configure({ compression: { enabled: false } });
  const run = await turnkeep(home, ["chat"], { input: "x".repeat(length - "Re: ".length) });
  expect([run.status, /longer than 16 million/.test(run.stderr)]).toEqual([status, status === 1]);
  expect(query(home, "SELECT length(content) AS length FROM messages WHERE role = 'assistant'")).toEqual([{ length }]);
});
