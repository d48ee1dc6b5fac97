/** The ways back to a Slack chat, and why they fail. */
import { openAsBlob } from "node:fs";
import { RespondError, type RespondFn, webApi } from "@slack/bolt";
import { TurnkeepError } from "@turnkeep/core";
import { type Channel, type Fault, faultOfStatus } from "../platform.js";

const UPLOAD_LIMIT = 1_000_000_000;
export const TIMEOUT_MS = 600_000;
/** Slack takes this many posts at a command's `response_url`. */
const MAX_RESPONSES = 5;
const QUIET = { link_names: false, unfurl_links: false, unfurl_media: false, parse: "none" } as const;

class UploadError extends Error {
  constructor(readonly statusCode: number) {
    super(`Slack answered the upload with status ${statusCode}`);
  }
}

class ClosedChatError extends TurnkeepError {}

export const slackCode = (error: unknown): string =>
  error instanceof webApi.WebAPIPlatformError ? error.data.error : "";

/** The bot is not in the chat, or may not post there. To an outsider, a private chat does not exist. */
const isClosed = (error: unknown): boolean =>
  /^(?:not_in_channel|channel_not_found|invalid_channel|posting_to_channel_denied|restricted_action)/.test(
    slackCode(error),
  );

export function faultOf(error: unknown): Fault {
  if (error instanceof ClosedChatError) return { kind: "lasting" };
  if (error instanceof webApi.WebAPIRateLimitedError) return faultOfStatus(429, error.retryAfter);
  if (error instanceof webApi.WebAPIHTTPError || error instanceof UploadError || error instanceof RespondError)
    return faultOfStatus(error.statusCode);
  const code = slackCode(error);
  if (/size_restricted|too_large/.test(code)) return { kind: "too-large" };
  return {
    kind: /^(|ratelimited|internal_error|fatal_error|service_unavailable|request_timeout)$/.test(code)
      ? "passing"
      : "lasting",
  };
}

/** Every mention in Slack is in angle brackets, so escaped text pings nobody. */
const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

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

export function channelOf(web: webApi.WebClient, channel: string, thread_ts: string | undefined): Channel {
  const place = thread_ts ? { channel_id: channel, thread_ts } : { channel_id: channel };
  return {
    uploadLimit: UPLOAD_LIMIT,
    send: async (text) => void (await web.chat.postMessage({ channel, thread_ts, text: escaped(text), ...QUIET })),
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

/**
 * A slash command can come from a chat in which the bot cannot post. Its `response_url` still reaches the sender there,
 * with texts that only they see, and with no files.
 */
export function commandChannelOf(chat: Channel, respond: RespondFn, botName: string): Channel {
  const wayOut = `Add it with /invite ${botName}, or write to it directly`;
  let responses = 0;

  async function answerSender(text: string): Promise<void> {
    if (responses === MAX_RESPONSES) throw new ClosedChatError("Slack takes no more answers to this command");
    let shown = text;
    if (responses === 0) shown += `\n\nOnly you see this, since the bot cannot post here. ${wayOut}.`;
    if (responses === MAX_RESPONSES - 1)
      shown = `The rest is too long for a chat in which the bot cannot post. ${wayOut}.`;
    await respond({ response_type: "ephemeral", text: escaped(shown), ...QUIET });
    responses++;
  }

  return {
    uploadLimit: chat.uploadLimit,
    send: (text, postId) =>
      responses > 0
        ? answerSender(text)
        : chat.send(text, postId).catch((error) => (isClosed(error) ? answerSender(text) : Promise.reject(error))),
    upload: (file, postId) =>
      chat.upload(file, postId).catch((error) => {
        throw isClosed(error) ? new ClosedChatError(`the bot cannot share a file here. ${wayOut}`) : error;
      }),
  };
}
