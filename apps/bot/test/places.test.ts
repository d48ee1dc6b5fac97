// Chats in which the bot cannot post, and chats whose ids change.
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, it } from "vitest";
import { MEMBER, OWNER, PLATFORMS, startBot } from "../../../testing/bots.js";
import { hermesHome, user } from "../../../testing/homes.js";
import { startModel } from "../../../testing/model.js";
import { found } from "../../../testing/rpc-client.js";

const model = await startModel();
const [TELEGRAM, , SLACK] = PLATFORMS;

async function running(kind, home = model.configure()) {
  const platform = await kind.open();
  const bot = await startBot(kind, platform, home);
  const saved = async (place) => String((await bot.ask("/save md", place)).file.bytes);
  return { home, platform, saved, ...bot };
}

describe("a Slack chat in which the bot cannot post", () => {
  const HERE = { group: "50" };

  it.each(["not_in_channel", "channel_not_found", "restricted_action_read_only_channel"])(
    "answers the sender alone after %s, and says how to get a file",
    async (error) => {
      const { ask, platform } = await running(SLACK);
      platform.closed.set("C50", error);
      platform.textFaults.push("500");
      expect(await ask("/title <!channel>", HERE)).toMatchObject({
        chat: "50",
        onlyFor: MEMBER,
        pings: false,
        text: expect.stringMatching(/^Title: <!channel>\n\n.*\/invite @keeper/),
      });
      expect((await ask("/save md", HERE)).text).toMatch(/^Delivery failed: .*cannot share a file.*\/invite @keeper/);
      platform.closed.clear();
      expect(await ask("/title", HERE)).not.toHaveProperty("onlyFor");
    },
  );

  it("is told when a reply is longer than Slack allows there", async () => {
    const { platform } = await running(SLACK);
    platform.send({ user: MEMBER, ...HERE, text: `${"word ".repeat(6000)}end` });
    await found(() => platform.posts.at(-1)?.text.endsWith("end"));
    platform.closed.set("C50", "not_in_channel");
    platform.send({ user: MEMBER, ...HERE, text: "/retry" });
    await found(() => platform.posts.at(-1).text.startsWith("The rest is too long"));
    expect(platform.posts.filter(({ onlyFor }) => onlyFor)).toHaveLength(5);
  });

  it("gives nobody the reach or the session of an owner whom they chat with", async () => {
    const home = model.configure({}, hermesHome([{ id: "theirs", title: "Private", rows: [user("secret plan")] }]));
    const { ask, platform } = await running(SLACK, home);
    platform.closed.set("D99", "channel_not_found");
    expect((await ask("/resume Private", { user: OWNER, direct: "99" })).text).toMatch(/^Resumed Private/);
    expect((await ask("/sessions", { direct: "99" })).text).toMatch(/^There are no conversations/);
    expect((await ask("/undo", { direct: "99" })).text).toMatch(/^There is no turn/);
  });
});

it("opens the routes that the first release stored", async () => {
  const home = model.configure();
  const routes = [`slack:dm:T1:D${MEMBER}`, `slack:dm:T1:D${MEMBER}:60`, `slack:group:T1:C50:${MEMBER}`];
  const sessions = routes.map((route, at) => ({ id: `s${at}`, rows: [user(`said in ${route}.`)] }));
  const db = new Database(join(hermesHome(sessions, { home }), "turnkeep-bot.db")).exec(`
    CREATE TABLE routes (route TEXT PRIMARY KEY, session_id TEXT NOT NULL);
    CREATE TABLE route_sessions (route TEXT NOT NULL, session_id TEXT NOT NULL, PRIMARY KEY (route, session_id));
    PRAGMA user_version = 1`);
  for (const table of ["routes", "route_sessions"])
    for (const [at, route] of routes.entries()) db.prepare(`INSERT INTO ${table} VALUES (?, ?)`).run(route, `s${at}`);
  db.close();
  const { saved } = await running(SLACK, home);
  for (const [at, place] of [{}, { thread: "60" }, { group: "50" }].entries())
    expect(await saved(place)).toContain(`said in ${routes[at]}.`);
});

describe("a Telegram group that is upgraded", () => {
  const [OLD, NEW] = [{ group: "50" }, { group: "10050" }];

  it.each([[["from", "to"]], [["to"]], [["from"]]])("keeps each member's sessions, told by %j", async (notices) => {
    const { ask, saved, platform, home, stop } = await running(TELEGRAM);
    for (const text of ["earlier", "/new", "mine"]) await ask(text, OLD);
    await ask("yours", { ...OLD, user: OWNER });
    await ask("next door", { group: "501" });
    platform.upgrade("50", "10050", notices);
    expect(await ask("more", NEW)).toMatchObject({ chat: "10050", text: "Re: more" });
    expect(await saved(NEW)).toMatch(/Re: mine.*Re: more/s);
    await stop();

    const again = await startBot(TELEGRAM, platform, home);
    const listed = async (place) => (await again.ask("/sessions", place)).text.replace(/ · \w+/g, "");
    expect(await listed(NEW)).toBe("1. mine (this one)\n2. earlier");
    expect(await listed({ ...NEW, user: OWNER })).toBe("1. yours (this one)");
    expect(await listed({ group: "501" })).toBe("1. next door (this one)");
  });

  it("keeps them if the bot was not running", async () => {
    const { ask, platform, home, stop } = await running(TELEGRAM);
    await ask("before", OLD);
    await stop();
    platform.upgrade("50", "10050");
    platform.send({ user: MEMBER, ...NEW, text: "/save md" });
    await startBot(TELEGRAM, platform, home);
    expect(String((await found(() => platform.posts[1])).file.bytes)).toContain("Re: before");
  });

  it("gets the answer and the file that were on their way, even with no notice", async () => {
    const { saved, platform } = await running(TELEGRAM);
    for (const text of ["stall upgrade", "/save md"]) platform.send({ user: MEMBER, ...OLD, text });
    await found(() => model.requests.at(-1)?.prompt === "stall upgrade");
    platform.upgrade("50", "10050", []);
    model.release();
    await found(() => platform.posts[1]);
    expect(platform.posts).toMatchObject([
      { chat: "10050", text: "Re: stall upgrade" },
      { chat: "10050", text: "Saved 2 messages." },
    ]);
    expect(await saved(NEW)).toContain("Re: stall upgrade");
  });

  it("keeps both where someone spoke before the notice came", async () => {
    const { ask, platform } = await running(TELEGRAM);
    await ask("before", OLD);
    await ask("after", NEW);
    platform.upgrade("50", "10050");
    expect((await ask("/sessions", NEW)).text).toMatch(/^1\. after .*\(this one\)\n2\. before/);
  });
});
