import { readFileSync } from "node:fs";
import { join } from "node:path";
import { resolveProfile } from "@turnkeep/store";
import { describe, expect, it } from "vitest";
import { hermesHome, query, tempDir, user } from "../../../testing/homes.js";
import { startModel } from "../../../testing/model.js";
import { turnkeep } from "../../../testing/programs.js";
import { LiveSession, parseCommand, runCommand } from "../src/index.js";

const model = await startModel();
const ROTATING = { compression: { in_place: false, protect_first_n: 0, protect_last_n: 2 } };

/** A chat that may know only its own conversations, as in a bot. It notes all that it is told. */
function memberOf(home) {
  const session = new LiveSession(resolveProfile({ home }));
  const [own, told] = [[session.id], []];
  const surface = { saveTarget: () => `${tempDir()}/`, own, ownOnly: true };
  async function say(...lines) {
    for (const line of lines) {
      const command = parseCommand(line);
      const reply = await (command ? runCommand(session, command, surface) : session.prompt(line)).catch((error) => ({
        text: error.message,
      }));
      told.push(reply.saved ? readFileSync(reply.saved.file, "utf8") : reply.text, ...session.takeNotices());
      if (!own.includes(session.id)) own.push(session.id);
    }
    return told.at(-1);
  }
  return { session, say, told };
}

async function titled(home, ...titles) {
  for (const title of titles) await memberOf(home).say("theirs", `/title ${title}`);
  return home;
}

describe.each([
  ["our own", () => model.configure(ROTATING)],
  ["Hermes'", () => model.configure(ROTATING, hermesHome([{ id: "s", rows: [user("hi")] }]))],
])("in %s database", (_, newHome) => {
  async function story(home) {
    const { session, say, told } = memberOf(home);
    await say("one", "/title Plans", "two", "/title", "/sessions", "/save json", "/save md", "/compress", "/save json");
    await say("/new Plans", "/new Trip", "/title Plans", "/resume Plans");
    // A change by another program sends the chat on in a copy, which gets a numbered title.
    const other = new LiveSession(session.profile);
    await other.resume(session.id);
    await other.prompt("meanwhile");
    await say("three", "/title", "/sessions");
    return told.map((text) => text.replace(/\d{8}_\w+|\d{10}(?:\.\d+)?|\d\d:\d\d(?::\d\d)?|"id": ?\d+/g, "…"));
  }

  it("a chat is told the same, whatever titles the others have", async () => {
    const alone = await story(await titled(newHome(), "Other"));
    expect(await story(await titled(newHome(), "Plans", "Plans (2)", "Trip"))).toEqual(alone);
    expect(alone).toEqual(expect.arrayContaining(["Title: Plans", "Title: Plans (2)"]));
    expect(alone.filter((text) => text.includes("has that title"))).toHaveLength(2);
  });

  it("a shared title stays with its first holder, and is in the second one's files", async () => {
    const home = await titled(newHome(), "Plans");
    const holders = () => query(home, "SELECT id FROM sessions WHERE title = 'Plans'");
    const [first, { say, session }] = [holders(), memberOf(home)];
    await say("mine", "/title Plans", "more");
    expect(holders()).toEqual(first);
    const { stdout } = await turnkeep(home, ["save", "json", "-", "--session", session.id]);
    expect(JSON.parse(stdout).title).toBe("Plans");

    const [file, backup] = [join(tempDir(), "all.jsonl"), join(tempDir(), "backup")];
    for (const args of [
      ["sessions", "export", file],
      ["verify", file],
      ["backup", backup],
      ["verify", backup],
    ])
      expect(await turnkeep(home, args)).toMatchObject({ status: 0 });
    expect(await turnkeep(tempDir(), ["restore", backup])).toMatchObject({ status: 0 });

    expect(await say("/title Mine")).toBe("Title: Mine");
    expect(JSON.stringify(query(home, "SELECT * FROM sessions WHERE id = ?", session.id))).not.toContain("Plans");
  });
});
