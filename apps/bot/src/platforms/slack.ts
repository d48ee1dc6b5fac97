import { openAsBlob } from "node:fs";
import { App, type Logger, LogLevel, SocketModeReceiver, webApi } from "@slack/bolt";
import { messageOf } from "@turnkeep/core";
import { withRetries } from "../courier.js";
import {
  type Channel,
  type Credentials,
  type Fault,
  faultOfStatus,
  type Listener,
  type Platform,
  SetupError,
} from "../platform.js";
import { typedText } from "../typed-text.js";

const UPLOAD_LIMIT = 1_000_000_000;
const REMEMBERED_EVENTS = 1000;
const TIMEOUT_MS = 600_000;

class UploadError extends Error {
  constructor(readonly statusCode: number) {
    super(`Slack answered the upload with status ${statusCode}`);
  }
}

const slackCode = (error: unknown): string => (error instanceof webApi.WebAPIPlatformError ? error.data.error : "");

function faultOf(error: unknown): Fault {
  if (error instanceof webApi.WebAPIRateLimitedError) return faultOfStatus(429, error.retryAfter);
  if (error instanceof webApi.WebAPIHTTPError || error instanceof UploadError) return faultOfStatus(error.statusCode);
  const code = slackCode(error);
  if (/size_restricted|too_large/.test(code)) return { kind: "too-large" };
  return {
    kind: /^(|ratelimited|internal_error|fatal_error|service_unavailable|request_timeout)$/.test(code)
      ? "passing"
      : "lasting",
  };
}

function refused(variable: string): (error: unknown) => never {
  return (error) => {
    if (faultOf(error).kind === "passing") throw error;
    throw new SetupError(
      `Slack refused ${variable} (${slackCode(error) || messageOf(error)}). Copy it again from the app's settings.`,
    );
  };
}

/** Every mention in Slack is in angle brackets, so escaped text pings nobody. */
const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** Undoes what Slack does to typed text: brackets around links, and three escapes. */
function unescaped(text: string): string {
  return text
    .replace(/<((?:https?|mailto):[^<>|]*)(?:\|([^<>]*))?>/g, (_, address, label) =>
      label && address.endsWith(label) ? label : address,
    )
    .replaceAll("&lt;", "<")
    .replaceAll("&gt;", ">")
    .replaceAll("&amp;", "&");
}

/** The library's own upload holds a file in memory five times over. These are its three steps, from the disk. */
async function uploadFile(web: webApi.WebClient, path: string, filename: string): Promise<string> {
  const file = await openAsBlob(path);
  const { upload_url = "", file_id = "" } = await web.files.getUploadURLExternal({ filename, length: file.size });
  const body = new FormData();
  body.set("filename", file, filename);
  // To follow a redirect, fetch would keep a copy of the body.
  const options = { redirect: "error", window: null, signal: AbortSignal.timeout(TIMEOUT_MS) } as const;
  const response = await fetch(upload_url, { method: "POST", body, ...options });
  await response.arrayBuffer();
  if (!response.ok) throw new UploadError(response.status);
  return file_id;
}

function channelOf(web: webApi.WebClient, channel: string, thread_ts: string | undefined): Channel {
  const quiet = { link_names: false, unfurl_links: false, unfurl_media: false, parse: "none" } as const;
  const place = thread_ts ? { channel_id: channel, thread_ts } : { channel_id: channel };
  return {
    uploadLimit: UPLOAD_LIMIT,
    send: async (text) => void (await web.chat.postMessage({ channel, thread_ts, text: escaped(text), ...quiet })),
    async upload({ path, name, caption }) {
      const id = await uploadFile(web, path, name);
      await web.files.completeUploadExternal({
        ...place,
        files: [{ id, title: name }],
        initial_comment: escaped(caption),
      });
    },
  };
}

function loggerFor(log: Listener["log"]): Logger {
  const nothing = (): void => {};
  const quiet = { debug: nothing, info: nothing, warn: nothing, setLevel: nothing, setName: nothing };
  return { ...quiet, error: (...parts) => log(parts.map(messageOf).join(" ")), getLevel: () => LogLevel.ERROR };
}

export function connect({ token, appToken = "", apiRoot }: Credentials): Platform {
  const address = { slackApiUrl: `${apiRoot ?? "https://slack.com/api"}/` };
  // The bot retries by itself, alike on every platform.
  const once = { retryConfig: { retries: 0 }, rejectRateLimitedCalls: true, timeout: TIMEOUT_MS };
  const web = new webApi.WebClient(token, { ...address, ...once, logger: loggerFor(() => {}) });
  let app: App | undefined;

  return {
    // Slack cuts a text at 40,000 characters, and advises 4,000.
    messageLimit: 4000,
    faultOf,
    async start(listener) {
      const me = await withRetries(faultOf, () => web.auth.test()).catch(refused("TURNKEEP_SLACK_TOKEN"));
      const logger = loggerFor(listener.log);
      const receiver = new SocketModeReceiver({ appToken, logger, installerOptions: { clientOptions: address } });
      app = new App({
        receiver,
        logger,
        socketMode: true,
        token,
        botId: me.bot_id,
        botUserId: me.user_id,
        clientOptions: { ...address },
        tokenVerificationEnabled: false,
      });

      const pass = (
        from: { team?: string; channel: string; user: string; thread?: string; isDirect: boolean },
        text: string | undefined,
      ): void => {
        const { team = me.team_id, channel, user, thread, isDirect } = from;
        if (text)
          listener.message({
            user,
            chat: `${team}:${channel}`,
            thread,
            isDirect,
            text: unescaped(text),
            channel: channelOf(web, channel, thread),
          });
      };
      // A mention arrives as two events, and Slack sends an event again when its receipt was late.
      const seen = new Set<string>();
      app.event(/^(?:message|app_mention)$/, async ({ event: given, body }) => {
        const event = given as Partial<
          Record<"channel" | "channel_type" | "user" | "text" | "ts" | "thread_ts" | "subtype" | "bot_id", string>
        >;
        const { channel = "", user, text = "", subtype = "thread_broadcast" } = event;
        const key = `${channel} ${event.ts} ${text}`;
        if (!user || event.bot_id || !["thread_broadcast", "file_share"].includes(subtype) || seen.has(key)) return;
        if (seen.add(key).size > REMEMBERED_EVENTS) seen.delete(seen.values().next().value ?? "");
        const isDirect = event.channel_type ? event.channel_type === "im" : channel.startsWith("D");
        pass(
          { team: body.team_id, channel, user, thread: event.thread_ts, isDirect },
          typedText(text, me.user_id ?? ""),
        );
      });
      app.command(/./, async ({ command, ack }) => {
        // Slack keeps some names for itself, so `/turnkeep help` stands for `/help`.
        const line =
          command.command === "/turnkeep" ? `/${command.text.trim() || "help"}` : `${command.command} ${command.text}`;
        pass(
          {
            team: command.team_id,
            channel: command.channel_id,
            user: command.user_id,
            isDirect: command.channel_id.startsWith("D"),
          },
          line,
        );
        await ack();
      });
      await app.start().catch(refused("TURNKEEP_SLACK_APP_TOKEN"));
      return `@${me.user}`;
    },
    stop: async () => void (await app?.stop()),
  };
}
