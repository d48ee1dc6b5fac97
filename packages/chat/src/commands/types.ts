import type { Saved, Target } from "@turnkeep/archive";
import type { SaveOptions } from "@turnkeep/core";
import type { LiveSession } from "../live-session.js";

/** What differs between the places where a command can be typed. */
export interface Surface {
  /** Where `/save` writes, given the file that the user named, if any. Undefined is the profile's folder. */
  saveTarget(file: string | undefined): Target | undefined;
  /** Replies go to the user's own terminal, and are recorded nowhere. */
  isTerminal?: boolean;
  /** In a bot: some id of each conversation that began in this chat. It changes only those, and copies others. */
  own?: string[];
  /** The user may list and resume only `own`, and learns of no other's title. */
  ownOnly?: boolean;
}

/** `text` is for the user. */
export type CommandResult =
  | { type: "output"; text: string }
  | { type: "saved"; text: string; saved: Saved; request: SaveOptions }
  /** `message` was taken back, and may be offered for editing. */
  | { type: "prefill"; text: string; message: string }
  /** The surface is to submit `message` as a prompt. */
  | { type: "send"; text: string; message: string };

export interface SlashCommand {
  name: string;
  aliases?: string[];
  usage: string;
  description: string;
  run(session: LiveSession, argument: string, surface: Surface): Promise<CommandResult>;
}

export const output = (text: string): CommandResult => ({ type: "output", text });

/** Whether a conversation, given by its sessions, began in another chat than this one. */
export function isGuest({ own }: Pick<Surface, "own">, chain: string[]): boolean {
  return own !== undefined && !chain.some((id) => own.includes(id));
}
