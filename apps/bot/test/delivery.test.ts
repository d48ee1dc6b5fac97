// The limits of a delivery. The adapters and their libraries run in this process, so that no retry has to wait.
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { MEMBER, PLATFORMS } from "../../../testing/bots.js";
import { tempDir } from "../../../testing/homes.js";
import { found } from "../../../testing/rpc-client.js";
import { Courier, withRetries } from "../src/courier.js";

const waits = vi.hoisted(() => []);
vi.mock("node:timers/promises", async (original) => {
  const { setTimeout } = await original();
  // The Telegram stand-in polls in steps of 10 ms.
  return { setTimeout: async (ms) => (ms > 10 ? void waits.push(ms) : setTimeout(ms)) };
});

const [TELEGRAM, DISCORD, SLACK] = PLATFORMS;
const SPLIT_AT = { telegram: 3500, discord: 2000, slack: 4000 };

/** The way back to a chat that has just sent `message`. */
async function courierOn(kind, message = { text: "hello" }) {
  const standIn = await kind.open();
  const [token, appToken, apiRoot] = ["TOKEN", "APP_TOKEN", "API_ROOT"].map(
    (name) => standIn.env[`${kind.prefix}_${name}`],
  );
  const platform = (await import(`../src/platforms/${kind.name}.ts`)).connect({ token, appToken, apiRoot });
  const [received, nothing] = [[], () => {}];
  await platform.start({ message: (incoming) => received.push(incoming), fail: nothing, log: nothing });
  onTestFinished(() => platform.stop());
  standIn.send({ user: MEMBER, ...message });
  const { channel } = await found(() => received[0]);
  const courier = new Courier(platform, channel, (text) => text, nothing);
  /** What the chat sees of each. */
  const say = (text) => courier.say(text).then(() => standIn.posts.splice(0).map((post) => post.text));
  async function deliver(size) {
    const path = join(tempDir(), "saved.md");
    writeFileSync(path, "");
    truncateSync(path, size);
    await courier.deliver(path, "Saved.", "the command");
    return standIn.posts.splice(0).map(({ file, text }) => (file ? `${file.name} ${file.bytes.length}` : text));
  }
  waits.length = 0;
  return { ...standIn, channel, say, deliver };
}

describe.each(PLATFORMS)("$name", (kind) => {
  const limit = SPLIT_AT[kind.name];

  it(`sends ${limit} characters as one reply, and one more as two`, async () => {
    const { say } = await courierOn(kind);
    // What an adapter lengthens most: a name in Telegram, and an ampersand in Slack.
    for (const unit of ["x", "@name ", "&"]) {
      const text = "".padEnd(limit, unit);
      const [whole, split] = [await say(text), await say(`${text}x`)];
      expect([whole.length, split.length]).toEqual([1, 2]);
      expect([whole, split].map((pieces) => pieces.join("").replaceAll("\u2060", ""))).toEqual([text, `${text}x`]);
    }
  });

  it.each(["429", "500", "drop"])("gets past four faults of the kind %s, and reports a fifth", async (fault) => {
    const { say, deliver, faults, textFaults } = await courierOn(kind);
    const failed = [expect.stringMatching(/^Delivery failed/)];
    for (const [count, text, file] of [
      [4, ["hi"], ["saved.md 9"]],
      [5, failed, failed],
    ]) {
      textFaults.push(...Array(count).fill(fault));
      expect(await say("hi")).toEqual(text);
      faults.push(...Array(count).fill(fault));
      expect(await deliver(9)).toEqual(file);
      expect([...faults, ...textFaults]).toEqual([]);
    }
  });

  it("waits as long as a rate limit asks, unless that is an hour", async () => {
    const { deliver, faults } = await courierOn(kind);
    faults.push("429", "429 for an hour");
    expect(await deliver(9)).toEqual([expect.stringMatching(/^Delivery failed/)]);
    expect(waits.map((ms) => Math.floor(ms / 1000))).toEqual([1]);
  });
});

it("waits two minutes for a platform, and no longer", async () => {
  const attempt = (waitMs) =>
    withRetries(
      () => ({ kind: "passing", waitMs }),
      vi.fn().mockRejectedValueOnce("limited").mockResolvedValue("sent"),
    );
  await expect(attempt(120_000)).resolves.toBe("sent");
  await expect(attempt(120_001)).rejects.toBe("limited");
});

it("gives Discord one nonce for all attempts at a post, so that it appears once", async () => {
  const { say, deliver, faults, textFaults, nonces } = await courierOn(DISCORD);
  textFaults.push("drop");
  faults.push("drop");
  await say("hi");
  await say("hi");
  await deliver(9);
  expect(nonces.map((nonce) => nonces.indexOf(nonce))).toEqual([0, 0, 2, 3, 3]);
});

it("spends no attempt on keeping to the pace that Discord announces", async () => {
  const { say, bucket } = await courierOn(DISCORD);
  Object.assign(bucket, { "x-ratelimit-limit": "1", "x-ratelimit-remaining": "0", "x-ratelimit-reset-after": "0.01" });
  expect(await say("x".repeat(5000))).toHaveLength(3);
  expect(waits).toEqual([]);
});

it.each([
  { name: "Telegram", kind: TELEGRAM, limit: 50_000_000 },
  { name: "Discord", kind: DISCORD, limit: 10 * 2 ** 20 },
  { name: "a Discord server", kind: DISCORD, limit: 11_000_000, message: { text: "/save", uploadLimit: 11_000_000 } },
])("uploads $limit bytes to $name as they are, and gzips one more", async ({ kind, limit, message }) => {
  const { deliver } = await courierOn(kind, message);
  expect(await deliver(limit)).toEqual([`saved.md ${limit}`]);
  expect(await deliver(limit + 1)).toEqual([expect.stringMatching(/^saved\.md\.gz /)]);
});

// Sending that much would take too long, and the comparison is the same on every platform.
it("allows Slack 1 GB", async () => {
  expect((await courierOn(SLACK)).channel.uploadLimit).toBe(1_000_000_000);
});
