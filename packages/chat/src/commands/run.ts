/** The slash commands, parsed and carried out here for every surface. */
import { UnknownCommandError } from "../errors.js";
import type { LiveSession } from "../live-session.js";
import { resume, sessions, startNew, title } from "./conversations.js";
import { save } from "./save.js";
import { compress, edit, retry, undo } from "./turns.js";
import { type CommandResult, output, type SlashCommand, type Surface } from "./types.js";

const help: SlashCommand = {
  name: "help",
  usage: "",
  description: "List the commands",
  run: async () =>
    output(
      COMMANDS.map(({ name, usage, description }) => `/${name}${usage && ` ${usage}`} — ${description}`).join("\n"),
    ),
};

export const COMMANDS: readonly SlashCommand[] = [
  save,
  undo,
  retry,
  edit,
  compress,
  startNew,
  resume,
  title,
  sessions,
  help,
];

export interface CommandLine {
  name: string;
  argument: string;
}

/** Undefined for a prompt, which may well begin with a path such as /etc/hosts. */
export function parseCommand(line: string): CommandLine | undefined {
  const [, name, argument = ""] = /^\/([a-z][\w-]*)(?:\s(.*))?$/is.exec(line.trim()) ?? [];
  return name === undefined ? undefined : { name: name.toLowerCase(), argument: argument.trim() };
}

export function findCommand(name: string): SlashCommand | undefined {
  return COMMANDS.find((command) => command.name === name || command.aliases?.includes(name));
}

export async function runCommand(
  session: LiveSession,
  { name, argument }: CommandLine,
  surface: Surface,
): Promise<CommandResult> {
  const command = findCommand(name);
  if (!command) throw new UnknownCommandError(name);
  session.knownIds = surface.ownOnly ? (surface.own ?? []) : undefined;
  return command.run(session, argument, surface);
}
