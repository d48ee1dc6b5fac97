import type { Saved, Target } from "@turnkeep/archive";
import type { Json, SaveOptions } from "@turnkeep/core";
import type { LiveSession } from "../live-session.js";

/** What differs between the places where a command can be typed. */
export interface Surface {
  /** Where `/save` writes, given the file that the user named, if any. Undefined is the profile's folder. */
  saveTarget(file: string | undefined): Target | undefined;
  /** Some id of each conversation that this user may list and resume. Without it, they may reach all. */
  reachable?: string[];
}

/** `text` is for the user. */
export type CommandResult =
  | { type: "output"; text: string }
  | { type: "saved"; text: string; saved: Saved; request: SaveOptions }
  /** `message` was taken back, and may be offered for editing. */
  | { type: "prefill"; text: string; message: string }
  /** The surface is to submit `content` as a prompt. `message` is its text. */
  | { type: "send"; text: string; message: string; content: Json };

export interface SlashCommand {
  name: string;
  aliases?: string[];
  usage: string;
  description: string;
  run(session: LiveSession, argument: string, surface: Surface): Promise<CommandResult>;
}

export const output = (text: string): CommandResult => ({ type: "output", text });
