// The built bot, with its real client libraries, against a stand-in for each platform.
import { onTestFinished } from "vitest";
import { tempDir } from "./homes.js";
import { discord } from "./platforms/discord.js";
import { slack } from "./platforms/slack.js";
import { telegram } from "./platforms/telegram.js";
import { start } from "./programs.js";
import { found } from "./rpc-client.js";

export const PLATFORMS = Object.entries({ telegram, discord, slack }).map(([name, open]) => ({
  name,
  open,
  prefix: `TURNKEEP_${name.toUpperCase()}`,
}));
export const [OWNER, MEMBER, STRANGER] = ["11", "12", "13"];

export function launchBot({ prefix }, platform, home, { env = {}, args = [] } = {}) {
  const temp = tempDir();
  const access = { [`${prefix}_USERS`]: `${OWNER}, ${MEMBER}`, [`${prefix}_OWNERS`]: OWNER };
  const run = start("bot", ["--home", home, ...args], { env: { ...platform.env, ...access, TMPDIR: temp, ...env } });
  const stop = () => {
    run.child.kill();
    return run.done;
  };
  onTestFinished(stop);
  return { ...run, temp, stop };
}

export async function startBot(kind, platform, home, options = {}) {
  const bot = launchBot(kind, platform, home, options);
  await found(() => {
    if (bot.child.exitCode !== null) throw new Error(bot.seen.stderr);
    return bot.seen.stderr.includes("ready as");
  });
  /** Sends a text, and gives the next thing that the bot posts. */
  function ask(text, place = {}) {
    const before = platform.posts.length;
    platform.send({ user: MEMBER, ...place, text });
    return found(() => platform.posts[before]);
  }
  return { ...bot, ask };
}
