/** One chat, thread or group member: its live session, and its messages one after another. */
import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, win32 } from "node:path";
import {
  type CommandLine,
  checkRemoteName,
  LiveSession,
  parseCommand,
  ResumeTooLargeError,
  runCommand,
} from "@turnkeep/chat";
import { chainOf, exportCommand, type Json, messageOf, TurnkeepError } from "@turnkeep/core";
import type { ChatRoutes, Profile } from "@turnkeep/store";
import type { Courier } from "./courier.js";
import type { PlatformName } from "./platform.js";

export interface ChatContext {
  profile: Profile;
  routes: ChatRoutes;
  platform: PlatformName;
  log(line: string): void;
}

const MAX_WAITING = 100;

/** Folders of files on their way out. They go with the process, whenever that exits. */
const outgoing = new Set<string>();
function remove(folder: string): void {
  rmSync(folder, { recursive: true, force: true });
  outgoing.delete(folder);
}
process.on("exit", () => outgoing.forEach(remove));

export class Chat {
  /** Messages that are running or waiting. */
  waiting = 0;
  #queue: Promise<void> = Promise.resolve();
  #session: LiveSession | undefined;
  /** The sessions that began here, and the one that the routing names. */
  #own: string[] = [];
  #routed: string | undefined;
  #isStopping = false;

  constructor(
    private readonly route: string,
    /** An owner's direct chat reaches every session of the profile. */
    private readonly reachesAll: boolean,
    private readonly context: ChatContext,
  ) {}

  receive(text: string, courier: Courier): void {
    if (this.waiting >= MAX_WAITING) {
      void courier.say(`${MAX_WAITING} messages are waiting already, so this one was not taken. Send it again later.`);
      return;
    }
    this.waiting++;
    this.#queue = this.#queue.then(() => this.#handle(text, courier)).finally(() => this.waiting--);
  }

  async #open(courier: Courier): Promise<LiveSession> {
    const { profile, routes, platform } = this.context;
    const session = new LiveSession(profile, { source: platform });
    const { current, own } = await routes.read(this.route);
    [this.#own, this.#routed] = [own, current];
    const chain =
      current && (await session.store.exists()) ? await session.store.read((reader) => chainOf(reader, current)) : [];
    const tip = chain.at(-1);
    // Someone who is an owner no longer loses what they had opened as one.
    if (tip === undefined || !(this.reachesAll || chain.some((id) => own.includes(id)))) return session;
    try {
      await session.resume(tip);
    } catch (error) {
      if (!(error instanceof ResumeTooLargeError)) throw error;
      await courier.say(`${error.message} This is a new conversation.`);
    }
    return session;
  }

  async #remember({ id }: LiveSession, isOwn: boolean): Promise<void> {
    if (id === this.#routed) return;
    await this.context.routes.move(this.route, id, isOwn);
    this.#routed = id;
    if (isOwn) this.#own.push(id);
  }

  async #handle(text: string, courier: Courier): Promise<void> {
    try {
      this.#session ??= await this.#open(courier);
      // Before anything is stored, so that no crash leaves a conversation that no chat can reach.
      await this.#remember(this.#session, !this.#session.isStored);
      const command = parseCommand(text);
      await courier.whileTyping(
        command ? this.#run(this.#session, command, courier) : this.#turn(this.#session, text, courier),
      );
    } catch (error) {
      if (!(error instanceof TurnkeepError)) this.context.log(`Unexpected failure: ${messageOf(error)}`);
      await courier.say(
        error instanceof TurnkeepError ? error.message : "That failed unexpectedly. The bot's log has the reason.",
      );
    }
    for (const notice of this.#session?.takeNotices() ?? []) await courier.say(notice);
  }

  async #turn(session: LiveSession, content: Json, courier: Courier): Promise<void> {
    const onStored = async (): Promise<void> => {
      await this.#remember(session, true);
      if (this.#isStopping) session.interrupt();
    };
    const { text, status, error } = await session.prompt(content, { onStored });
    await this.#remember(session, true);
    await courier.say(text || (status === "complete" ? "(The model's answer was empty.)" : ""));
    if (status === "interrupted")
      await courier.say("The bot is stopping. Your message is stored, and /retry answers it later.");
    if (error) await courier.say(error.message);
  }

  async #run(session: LiveSession, given: CommandLine, courier: Courier): Promise<void> {
    // Telegram sends /start when a user opens the chat.
    const command = given.name === "start" ? { name: "help", argument: "" } : given;
    const folder = join(tmpdir(), `turnkeep-bot-${randomBytes(8).toString("hex")}`);
    outgoing.add(folder);
    try {
      const result = await runCommand(session, command, {
        saveTarget: (file) =>
          file === undefined ? `${folder}/` : { folder, name: checkRemoteName(win32.basename(file)) },
        reachable: this.reachesAll ? undefined : this.#own,
      });
      await this.#remember(session, command.name !== "resume");
      if (result.type === "send") await this.#turn(session, result.content, courier);
      else if (result.type === "prefill")
        await courier.say(`${result.text} To change it, send it again:\n\n${result.message}`);
      else if (result.type === "output") await courier.say(result.text);
      else
        await courier.deliver(
          result.saved.file ?? "",
          result.text,
          exportCommand(session.id, { profile: session.profile.name, request: result.request }),
        );
    } finally {
      remove(folder);
    }
  }

  /** Interrupts the running turn. Prompts that are waiting are stored, with no answer. */
  async stop(): Promise<void> {
    this.#isStopping = true;
    this.#session?.interrupt();
    await this.#queue;
    await this.#session?.close("bot_shutdown").catch((error) => this.context.log(messageOf(error)));
    for (const notice of this.#session?.takeNotices() ?? []) this.context.log(notice);
  }
}
