// What the bot must do on every platform.
import { randomBytes } from "node:crypto";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { launchBot, MEMBER, OWNER, PLATFORMS, STRANGER, startBot } from "../../../testing/bots.js";
import { hermesHome, query, tempDir, user } from "../../../testing/homes.js";
import { startModel } from "../../../testing/model.js";
import { start } from "../../../testing/programs.js";
import { found, until } from "../../../testing/rpc-client.js";
import { hasPosix } from "../../../testing/system.mjs";
import { splitMessage } from "../src/split.js";

const model = await startModel();
const THREAD = { group: "50", thread: "60" };
const hermesWith = (text) => model.configure({}, hermesHome([{ id: "theirs", title: "Private", rows: [user(text)] }]));

async function running(kind, home = model.configure(), options = {}) {
  const platform = await kind.open();
  return { home, platform, ...(await startBot(kind, platform, home, options)) };
}

describe.each(PLATFORMS)("$name", (kind) => {
  it("delivers a file into the thread that asked, and leaves none behind", async () => {
    const { ask, platform, temp, home } = await running(kind);
    expect(await ask("a < b & c", THREAD)).toMatchObject({ chat: "50", thread: "60", text: "Re: a < b & c" });
    const post = await ask("/save md ../../notes.md", { ...THREAD, user: OWNER });
    expect(post).toMatchObject({ chat: "50", thread: "60", text: "Saved 2 messages.", file: { name: "notes.md" } });
    expect(String(post.file.bytes)).toContain("Re: a < b & c");
    await until(() => expect(readdirSync(temp)).toEqual([]));
    expect(readdirSync(home)).not.toContain("sessions");
    if (kind.name !== "slack") expect(platform.menu).toEqual(expect.arrayContaining(["save", "undo", "help"]));
  });

  it("ignores a stranger, and keeps each chat to its own sessions", async () => {
    const { ask, platform, seen } = await running(kind, hermesWith("secret plan"));
    platform.send({ user: STRANGER, text: "/save md" });
    await until(() => expect(seen.stderr).toContain(`Ignored user ${STRANGER}`));
    await ask("mine", { group: "50" });
    const [id] = /\d{8}_\w+/.exec((await ask("/sessions", { group: "50" })).text);
    for (const place of [{ group: "50", user: OWNER }, {}]) {
      expect((await ask("/sessions", place)).text).toBe("There are no conversations yet.");
      for (const reference of [id, "Private", "t", "1"])
        expect((await ask(`/resume ${reference}`, place)).text).toMatch(/^No conversation here/);
    }
    await ask("/resume Private", { user: OWNER });
    expect(String((await ask("/save md", { user: OWNER })).file.bytes)).toContain("secret plan");
    expect(platform.posts.filter(({ chat }) => chat === STRANGER)).toEqual([]);
  });

  it("gives a title as asked, whether or not another chat has it", async () => {
    const { ask } = await running(kind, hermesWith("secret plan"));
    await ask("hello");
    for (const title of ["Free", "Private"]) expect((await ask(`/title ${title}`)).text).toBe(`Title: ${title}`);
    expect(String((await ask("/save md")).file.bytes)).toMatch(/^# Private$/m);
    expect((await ask("/title Private", { user: OWNER })).text).toMatch(/has that title/);
  });

  it("keeps a chat's session across a rotation and a restart, but not a former owner's", async () => {
    const home = hermesWith("secret plan");
    const first = await running(
      kind,
      model.configure({ compression: { in_place: false, protect_first_n: 0, protect_last_n: 2 } }, home),
    );
    for (const text of ["one", "two", "/compress"]) await first.ask(text);
    await first.ask("/resume Private", { user: OWNER });
    first.platform.send({ user: MEMBER, text: "stall now" });
    await found(() => model.requests.at(-1).prompt === "stall now");
    expect((await first.stop()).status).toBe(0);

    const { ask } = await startBot(kind, first.platform, home, { env: { [`${kind.prefix}_OWNERS`]: "" } });
    expect(String((await ask("/save md")).file.bytes)).toMatch(/Re: one.*Re: two.*stall now/s);
    expect(String((await ask("/save md", { user: OWNER })).file.bytes)).not.toContain("secret plan");
  });

  it("retries a rate limit and a dropped upload, and reports a refusal as a failure", async () => {
    const { ask, platform, seen } = await running(kind);
    await ask("hello");
    platform.faults.push("429", "drop");
    expect(String((await ask("/save md")).file.bytes)).toContain("Re: hello");
    platform.faults.push("refuse");
    expect(await ask("/save md")).toMatchObject({ text: expect.stringMatching(/^Delivery failed/) });
    platform.faults.push(...Array(10).fill("drop"));
    expect((await ask("/save md")).text).toMatch(/^Delivery failed/);
    expect(seen.stderr + JSON.stringify(platform.posts.map(({ text }) => text))).not.toContain(
      platform.env[`${kind.prefix}_TOKEN`],
    );
  });

  it("compresses a file that the platform finds too large, and else gives its size and another way", async () => {
    const { ask, platform } = await running(kind);
    await ask("hello");
    platform.faults.push("too large");
    const { file } = await ask("/save json");
    expect([file.name.endsWith(".json.gz"), JSON.parse(String(gunzipSync(file.bytes))).messages.length]).toEqual([
      true,
      2,
    ]);
    platform.faults.push("too large", "too large");
    expect((await ask("/save md redact")).text).toMatch(
      /^The file is .* bytes.*limit is .*sessions export FILE .* --format md --redact`/,
    );
  });

  it("splits a long reply, pings nobody, and keeps order in a chat while another goes on", async () => {
    const { ask, platform, home } = await running(kind);
    const long = `@everyone <!channel> <@11> @someone_else ${"word ".repeat(1500)}end`;
    await ask(long);
    await found(() => platform.posts.at(-1).text.endsWith("end"));
    expect(
      platform.posts
        .map(({ text }) => text)
        .join("")
        .replaceAll("\u2060", ""),
    ).toBe(`Re: ${long}`);
    expect(platform.posts.filter(({ pings }) => pings)).toEqual([]);

    for (const text of [`stall ${kind.name}`, "second", "third"]) platform.send({ user: OWNER, text });
    await found(() => model.requests.at(-1).prompt === `stall ${kind.name}`);
    expect((await ask("other")).text).toBe("Re: other");
    model.release();
    await found(() => platform.posts.at(-1).text === "Re: third");
    expect(
      query(home, "SELECT content FROM messages WHERE role = 'assistant'")
        .slice(-3)
        .map(({ content }) => content),
    ).toEqual([`Re: stall ${kind.name}`, "Re: second", "Re: third"]);
  });

  it("stops, and says what to do, with a wrong token or Hermes' own", async () => {
    const [platform, home, name] = [await kind.open(), tempDir(), `${kind.prefix}_TOKEN`];
    const wrong = await launchBot(kind, platform, home, { env: { [name]: `${platform.env[name]}x` } }).done;
    expect(wrong).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(new RegExp(`^\\w+ refused ${name}[^\\n]*\\n$`)),
    });
    writeFileSync(join(home, ".env"), `${platform.hermesName}=${platform.env[name]}`);
    expect(await launchBot(kind, platform, home).done).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("the bot that Hermes runs"),
    });
  });
});

it.each([
  [4004, "refused TURNKEEP_DISCORD_TOKEN"],
  [4014, "Message Content intent"],
])("says what to do when Discord's gateway closes with %i", async (closeCode, advice) => {
  const kind = PLATFORMS.find(({ name }) => name === "discord");
  const { done } = launchBot(kind, await kind.open({ closeCode }), tempDir());
  expect(await done).toMatchObject({ status: 1, stderr: expect.stringContaining(advice) });
});

it.runIf(hasPosix())("stores a waiting prompt at SIGTERM while an upload is stuck", async () => {
  const { ask, platform, stop, home } = await running(PLATFORMS[0]);
  await ask("hello");
  platform.faults.push("429", "429");
  for (const text of ["/save md", "/save md", "important"]) platform.send({ user: MEMBER, text });
  await found(() => platform.faults.length < 2);
  expect((await stop()).status).toBe(0);
  expect(query(home, "SELECT content FROM messages").at(-1)).toEqual({ content: "important" });
});

it("lets an owner read a group's conversation, and never write into it", async () => {
  const { ask, platform } = await running(PLATFORMS[0]);
  await ask("shared", THREAD);
  for (const text of ["/resume 1", "private"]) await ask(text, { user: OWNER });
  await found(() => platform.posts.at(-1).text.includes("in a copy"));
  expect(String((await ask("/save md", THREAD)).file.bytes)).not.toContain("private");
});

it("checks the size before it uploads", async () => {
  const { ask } = await running(PLATFORMS[1], hermesWith(randomBytes(11_000_000).toString("base64")));
  await ask("/resume Private", { user: OWNER });
  expect((await ask("/save json", { user: OWNER })).text).toMatch(
    /14\.7 MB.*over the upload limit of 10\.5 MB \(10,485,760 bytes\)/,
  );
});

it("serves nobody without a list, and stops when another program polls", async () => {
  const { seen, platform, done } = await running(PLATFORMS[0], tempDir(), { env: { TURNKEEP_TELEGRAM_USERS: "" } });
  await until(() => expect(seen.stderr).toMatch(/Nobody is served.*TURNKEEP_TELEGRAM_USERS/));
  platform.faults.push("conflict");
  expect(await done).toMatchObject({ status: 1, stderr: expect.stringContaining("Another program is polling") });
});

it("says which token to set when it has none", async () => {
  expect(await start("bot", []).done).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^No bot token.*TURNKEEP_TELEGRAM_TOKEN/),
  });
});

it("splits inside neither a character nor an open code block", () => {
  expect(splitMessage("🌊".repeat(40), 29).every((piece) => piece.isWellFormed() && piece.length <= 29)).toBe(true);
  expect(splitMessage(`\`\`\`\n${"code line\n".repeat(3)}\`\`\``, 34)).toEqual([
    "```\ncode line\ncode line\n```",
    "```\ncode line\n```",
  ]);
});
