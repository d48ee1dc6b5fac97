import { findCommand } from "@turnkeep/chat";

/**
 * A message of Discord or Slack as the bot should read it; undefined if it is empty, or opens by addressing someone
 * else. `!save` stands for `/save`, since their clients keep a slash for themselves.
 */
export function typedText(text: string, botId: string): string | undefined {
  const [mention = "", addressee = botId] = /^\s*<@!?(\w+)>[:,]?\s*/.exec(text) ?? [];
  const rest = text.slice(mention.length);
  if (addressee !== botId || rest.trim() === "") return undefined;
  return findCommand(/^!(\w+)(?:\s|$)/.exec(rest)?.[1]?.toLowerCase() ?? "") ? `/${rest.slice(1)}` : rest;
}
