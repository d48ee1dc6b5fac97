/** What an adapter gives the bot. It translates, and decides nothing. */
import { TurnkeepError } from "@turnkeep/core";

export type PlatformName = "telegram" | "discord" | "slack";

export interface Upload {
  path: string;
  name: string;
  caption: string;
}

/**
 * The way back to the chat and thread that a message came from. Nothing sent through it pings anyone. A call makes one
 * attempt, and `postId` is the same for every attempt at one post.
 */
export interface Channel {
  /** In bytes. */
  uploadLimit: number;
  send(text: string, postId: string): Promise<void>;
  upload(file: Upload, postId: string): Promise<void>;
  /** For a platform that wants to hear at once that a message was taken, even if it has to wait its turn. */
  acknowledge?(): unknown;
  showTyping?(): Promise<void>;
}

export interface Incoming {
  user: string;
  /** With the workspace before it, where ids are unique only inside one. */
  chat: string;
  /** Another name under which the routes of this direct chat may be stored. */
  formerChat?: string;
  thread: string | undefined;
  isDirect: boolean;
  text: string;
  channel: Channel;
}

/** Why a call to the platform failed. */
export type Fault = { kind: "passing"; waitMs?: number } | { kind: "too-large" | "lasting" };

export interface Listener {
  message(incoming: Incoming): void;
  /** A group has a new id. The same change may be told more than once. */
  groupMoved(from: string, to: string): void;
  /** The adapter cannot go on. */
  fail(error: Error): void;
  log(line: string): void;
}

export interface Platform {
  /** In characters. */
  messageLimit: number;
  /** Resolves with the bot's name once it is listening. */
  start(listener: Listener): Promise<string>;
  /** Ends the listening. Sending still works. */
  stop(): Promise<void>;
  faultOf(error: unknown): Fault;
}

export interface Credentials {
  token: string;
  /** Slack's second token, for Socket Mode. */
  appToken?: string;
  apiRoot: string | undefined;
}

export class SetupError extends TurnkeepError {}

/** No status means that the connection failed. */
export function faultOfStatus(status: number | undefined, retryAfterSeconds?: number): Fault {
  if (status === 413) return { kind: "too-large" };
  if (status === 429) return { kind: "passing", waitMs: (retryAfterSeconds ?? 1) * 1000 };
  return { kind: status === undefined || status >= 500 || status === 408 ? "passing" : "lasting" };
}
