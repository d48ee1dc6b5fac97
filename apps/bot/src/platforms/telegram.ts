import { setTimeout as sleep } from "node:timers/promises";
import { COMMANDS } from "@turnkeep/chat";
import { messageOf } from "@turnkeep/core";
import { Api, GrammyError, InputFile } from "grammy";
import type { Message } from "grammy/types";
import { withRetries } from "../courier.js";
import {
  type Channel,
  type Credentials,
  type Fault,
  faultOfStatus,
  type Incoming,
  type Listener,
  type Platform,
  SetupError,
} from "../platform.js";

const UPLOAD_LIMIT = 50_000_000;
const POLL_SECONDS = 30;

function faultOf(error: unknown): Fault {
  return error instanceof GrammyError
    ? faultOfStatus(error.error_code, error.parameters.retry_after)
    : faultOfStatus(undefined);
}

function explain(error: unknown): SetupError | undefined {
  const code = error instanceof GrammyError ? error.error_code : undefined;
  if (code === 401 || code === 404)
    return new SetupError("Telegram refused TURNKEEP_TELEGRAM_TOKEN. Copy the token again from @BotFather.");
  if (code !== 409) return undefined;
  return new SetupError(
    "Another program is polling this Telegram bot, or it has a webhook. Stop that program, or create a second bot with @BotFather.",
  );
}

const atStart = <T>(call: () => Promise<T>): Promise<T> =>
  withRetries(faultOf, call).catch((error) => Promise.reject(explain(error) ?? error));

function channelOf(api: Api, chat: number, thread: number | undefined): Channel {
  const place = { message_thread_id: thread };
  // Telegram makes a mention of any @name, even in plain text. An invisible joiner after the @ prevents that.
  const quiet = (text: string): string => text.replace(/(?<!\w)@(?=\w{4})/g, "@\u2060");
  return {
    uploadLimit: UPLOAD_LIMIT,
    send: async (text) =>
      void (await api.sendMessage(chat, quiet(text), { ...place, link_preview_options: { is_disabled: true } })),
    upload: async ({ path, name, caption }) =>
      void (await api.sendDocument(chat, new InputFile(path, name), { ...place, caption })),
    showTyping: async () => void (await api.sendChatAction(chat, "typing", place)),
  };
}

function incomingOf(api: Api, message: Message, botName: string): Incoming | undefined {
  const { chat, from, text } = message;
  if (!text || !from || from.is_bot) return undefined;
  // In a group, a command may name the bot that it is for.
  const [, command, addressee = botName] = /^(\/\w+)@(\w+)/.exec(text) ?? [];
  if (addressee.toLowerCase() !== botName.toLowerCase()) return undefined;
  // Outside forums, a mere reply also has a thread id.
  const isTopic =
    message.is_topic_message ??
    (chat.type === "private" || chat.is_forum ? message.reply_to_message === undefined : false);
  const thread = isTopic ? message.message_thread_id : undefined;
  return {
    user: String(from.id),
    chat: String(chat.id),
    thread: thread?.toString(),
    isDirect: chat.type === "private",
    text: command ? command + text.slice(command.length + 1 + addressee.length) : text,
    channel: channelOf(api, chat.id, thread),
  };
}

export function connect({ token, apiRoot }: Credentials): Platform {
  const api = new Api(token, { apiRoot, timeoutSeconds: 300 });
  const stopping = new AbortController();
  const signal = stopping.signal as Parameters<Api["getUpdates"]>[1];
  let offset: number | undefined;

  async function receive(listener: Listener, botName: string, timeout: number): Promise<void> {
    for (const { update_id, message } of await api.getUpdates(
      { offset, timeout, allowed_updates: ["message"] },
      signal,
    )) {
      offset = update_id + 1;
      const incoming = message && incomingOf(api, message, botName);
      if (incoming) listener.message(incoming);
    }
  }

  // grammY's own loop deletes the bot's webhook first, which would take it from the program that set it.
  async function poll(listener: Listener, botName: string): Promise<void> {
    while (!stopping.signal.aborted) {
      try {
        await receive(listener, botName, POLL_SECONDS);
      } catch (error) {
        const fatal = explain(error);
        if (fatal) return listener.fail(fatal);
        if (stopping.signal.aborted) return;
        listener.log(`Cannot get messages, and will try again: ${messageOf(error)}`);
        const fault = faultOf(error);
        await sleep(("waitMs" in fault && fault.waitMs) || 2000);
      }
    }
  }

  return {
    // Telegram allows 4096. The joiners need the rest.
    messageLimit: 3500,
    faultOf,
    async start(listener) {
      const { username } = await atStart(() => api.getMe());
      // The menu is set only once the bot is known to be ours to poll.
      await atStart(() => receive(listener, username, 0));
      const menu = COMMANDS.map(({ name, description }) => ({ command: name, description }));
      await api
        .setMyCommands(menu)
        .catch((error) => listener.log(`Cannot set the menu of commands: ${messageOf(error)}`));
      void poll(listener, username);
      return `@${username}`;
    },
    async stop() {
      stopping.abort();
      // Confirms the last messages, which would otherwise come again after a restart.
      if (offset !== undefined)
        await api
          .getUpdates({ offset, limit: 1, timeout: 0 }, AbortSignal.timeout(2000) as typeof signal)
          .catch(() => {});
    },
  };
}
