import { expect, it } from "vitest";
import { MEMBER, OWNER, PLATFORMS, startBot } from "../../../testing/bots.js";
import { query } from "../../../testing/homes.js";
import { startModel } from "../../../testing/model.js";
import { found, until } from "../../../testing/rpc-client.js";
import { hasPosix } from "../../../testing/system.mjs";

const model = await startModel();
const [TELEGRAM, DISCORD] = PLATFORMS;

/** A bot in the middle of a turn, with these messages waiting behind it. */
async function busyBot(kind, waiting) {
  const [home, platform] = [model.configure(), await kind.open()];
  const bot = await startBot(kind, platform, home);
  platform.send({ user: MEMBER, text: `stall ${kind.name}` });
  await found(() => model.requests.at(-1)?.prompt === `stall ${kind.name}`);
  for (const text of waiting) platform.send({ user: MEMBER, text });
  const prompts = () => query(home, "SELECT content FROM messages WHERE role = 'user'").map(({ content }) => content);
  return { ...bot, platform, prompts };
}

it.runIf(hasPosix())("lets 100 messages wait in each chat, refuses the next, and stores them at SIGTERM", async () => {
  const waiting = Array.from({ length: 100 }, (_, at) => `prompt ${at}`);
  const { ask, stop, prompts } = await busyBot(TELEGRAM, waiting);
  expect((await ask("one too many")).text).toMatch(/^100 messages are waiting already/);
  expect((await ask("elsewhere", { user: OWNER })).text).toBe("Re: elsewhere");
  expect((await stop()).status).toBe(0);
  expect(prompts()).toEqual(["stall telegram", "elsewhere", ...waiting]);
});

it.runIf(hasPosix())("stores a waiting prompt at SIGTERM though the platform does not answer its goodbye", async () => {
  const { ask, stop, prompts, platform } = await busyBot(DISCORD, ["important"]);
  await ask("elsewhere", { user: OWNER });
  const hearAgain = platform.deafen();
  const stopped = stop();
  await until(() => expect(prompts()).toContain("important"));
  hearAgain();
  expect((await stopped).status).toBe(0);
});
