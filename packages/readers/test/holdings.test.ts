import { appendFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { FileError } from "@turnkeep/core";
import { describe, expect, it } from "vitest";
import { idAt, LOGS, storyOf } from "../../../testing/agent-logs.js";
import { tempDir } from "../../../testing/homes.js";
import { AGENTS, ForeignFileError, ReadCache } from "../src/index.js";

const holdingsOf = (name, home) => AGENTS.find((agent) => agent.name === name).holdings({}, home);

function put(home, agent, name, text) {
  const path = join(home, LOGS[agent].folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text.lines?.join("") ?? text);
  return path;
}

async function all(items) {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}
const pieceOf = async (holding) => (await all(holding.pieces(new ReadCache())))[0];
const eventsOf = async (holding) => all((await pieceOf(holding)).events());

/** The names of the logs that would be read again after `change`. */
async function changedBy(agent, home, change) {
  const look = () =>
    Promise.all(holdingsOf(agent, home).map(async (it) => [it.path, it.stamp, (await pieceOf(it)).stamp]));
  const before = await look();
  // The clock of a file system can be coarse.
  await new Promise((resolve) => setTimeout(resolve, 15));
  change();
  const isSame = ([path, outer, inner]) => before.some((it) => it[0] === path && (it[1] === outer || it[2] === inner));
  return (await look()).filter((it) => !isSame(it)).map(([path]) => basename(path));
}

describe.each(["claude", "codex", "pi"])("the logs of %s", (agent) => {
  it("are none on a machine without it", () => expect(holdingsOf(agent, tempDir())).toEqual([]));

  it("give their conversation with its project, and change when it grows", async () => {
    const home = tempDir();
    const path = put(home, agent, "log.jsonl", storyOf(agent));
    const events = await eventsOf(holdingsOf(agent, home)[0]);
    expect(events[0].type).toBe("log");
    const { source } = AGENTS.find(({ name }) => name === agent);
    expect(events.find(({ type }) => type === "session").session).toMatchObject({ id: "log", cwd: "/app", source });
    expect(await changedBy(agent, home, () => {})).toEqual([]);
    expect(await changedBy(agent, home, () => appendFileSync(path, "\n"))).toEqual(["log.jsonl"]);
  });

  it.each([
    ["", true],
    ['{"type":"sess', true],
    ["\0\0\0\0", false],
    ["no\nlog\n", false],
  ])("tell %j from damage", async (text, isForeign) => {
    const home = tempDir();
    put(home, agent, "log.jsonl", text);
    const error = await eventsOf(holdingsOf(agent, home)[0]).catch((thrown) => thrown);
    expect([error instanceof FileError, error instanceof ForeignFileError]).toEqual([true, isForeign]);
  });

  it("count once in a folder that is also linked", () => {
    const home = tempDir();
    const path = put(home, agent, "log.jsonl", storyOf(agent));
    symlinkSync(dirname(path), `${dirname(path)}-moved`, "junction");
    expect(holdingsOf(agent, home).map((it) => it.path)).toEqual([path]);
  });

  it("name a folder that cannot be listed", async () => {
    const home = tempDir();
    const [folder] = AGENTS.find(({ name }) => name === agent).folders({}, home);
    mkdirSync(dirname(folder), { recursive: true });
    writeFileSync(folder, "a file in its place");
    await expect(pieceOf(holdingsOf(agent, home)[0])).rejects.toThrow(`Cannot read the folder ${folder}`);
  });
});

it("stamps a Claude Code log with the files that belong to it, and no others", async () => {
  const home = tempDir();
  const write = (name, text) => () => put(home, "claude", name, text);
  for (const name of ["a.jsonl", "a/subagents/agent-1.jsonl", "b.jsonl"]) write(name, storyOf("claude"))();
  const changed = (name, text) => changedBy("claude", home, write(name, text));
  expect(await changed("a.jsonl", "{}")).toEqual(["a.jsonl", "agent-1.jsonl"]);
  expect(await changed("a/tool-results/x.jsonl", "{}")).toEqual(["a.jsonl", "agent-1.jsonl"]);
  expect(await changed("sessions-index.json", '{"entries":[{"sessionId":"b","summary":"B"}]}')).toEqual(["b.jsonl"]);
  expect(await changed("agent-2.jsonl", "{}")).toEqual(["agent-2.jsonl"]);
  expect(await changed("b.jsonl", "{}")).toEqual(["b.jsonl", "agent-2.jsonl"]);
});

it("stamps a Codex thread with its name, its later files and its parent", async () => {
  const home = tempDir();
  const nameOf = (second, suffix = "") => `rollout-2026-01-01T00-00-00-${idAt(second)}${suffix}.jsonl`;
  const write = (second, header, suffix) =>
    put(home, "codex", nameOf(second, suffix), new LOGS.codex({ id: idAt(second), ...header }));
  write(1);
  write(2, { parent_thread_id: idAt(1) });
  write(3);
  const rename = () => writeFileSync(join(home, ".codex/session_index.jsonl"), `{"id":"${idAt(3)}","thread_name":"x"}`);
  expect(await changedBy("codex", home, rename)).toEqual([nameOf(3)]);
  expect(await changedBy("codex", home, () => write(1, {}, `_${idAt(9)}`))).toEqual([nameOf(1), nameOf(2)]);
  expect(holdingsOf("codex", home)).toHaveLength(3);
});

it.each([
  ["claude", "claude --resume a1"],
  ["codex", "codex resume a1"],
  ["pi", "pi --session a1"],
  ["opencode", "opencode --session a1"],
  ["gemini", "gemini --resume a1"],
])(
  "gives the command with which %s reopens a conversation, but none for a subagent or an id like an option",
  (name, command) => {
    const { resume } = AGENTS.find((agent) => agent.name === name);
    expect(resume({ id: "a1" }).join(" ")).toBe(command);
    expect(resume({ id: "a1", model_config: '{"_delegate_from":"a0"}' })).toBeUndefined();
    expect(resume({ id: "--yolo" })).toBeUndefined();
  },
);
