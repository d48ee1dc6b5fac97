/** The hourly sync, as units of the user's own systemd or as a line for cron. */
import { dirname, join } from "node:path";
import { shellWord, TurnkeepError } from "@turnkeep/core/internal";
import { commandLine, run } from "./programs.js";
import type { Host, Program, Setup, Surroundings } from "./setup.js";

export const TIMER = "timer";
const UNIT = "turnkeep-sync";

/** They say where the history and the agents' files are, and neither systemd nor cron reads the user's shell profile. */
const PLACES =
  /^(?:TURNKEEP_(?:HOME|HISTORY|MACHINE)|HERMES_HOME|CLAUDE_CONFIG_DIR|CODEX_HOME|PI_CODING_AGENT_(?:SESSION_)?DIR|OPENCODE_DB|XDG_DATA_HOME|GEMINI_CLI_HOME|OPENCLAW_(?:HOME|STATE_DIR))$/;

const variablesOf = ({ env }: Surroundings): [name: string, value: string][] =>
  Object.entries(env)
    .flatMap(([name, value]): [string, string][] => (value && PLACES.test(name) ? [[name, value]] : []))
    .sort();

const syncOf = ({ node, script }: Program): string[] => [node, script, "sync", "--background"];

/** systemd reads C's escapes between quotes, and takes % for a specifier. */
const quoted = (word: string): string => JSON.stringify(word).replaceAll("%", "%%");

export function hasSystemd(surroundings: Surroundings): boolean {
  try {
    run("systemctl", ["--user", "show-environment"], surroundings);
    return true;
  } catch (error) {
    if (error instanceof TurnkeepError) return false;
    throw error;
  }
}

export function cronLine(program: Program, surroundings: Surroundings): string {
  // A server's address may hold a password, and this line is printed.
  const shown = (value: string): string =>
    value.replace(/(?<=^\w+:\/\/[^:/]*:).*(?=@)|(?<=password=)[^&]*/g, "PASSWORD");
  const variables = variablesOf(surroundings).map(([name, value]) => `${name}=${shellWord(shown(value))} `);
  return `0 * * * * ${variables.join("")}${commandLine(syncOf(program))}`.replaceAll("%", "\\%");
}

export function timerHost(folder: string): Host {
  const add = [
    ["--user", "daemon-reload"],
    ["--user", "enable", "--now", `${UNIT}.timer`],
  ];
  const remove = [["--user", "disable", "--now", `${UNIT}.timer`]];
  const link = join(folder, "timers.target.wants", `${UNIT}.timer`);
  return {
    name: TIMER,
    folder,
    registration: { program: "systemctl", add, remove },
    leftovers: [link],
    makes: [dirname(link)],
  };
}

export function timerSetup(program: Program, surroundings: Surroundings): Setup {
  const folder = join(surroundings.env.XDG_CONFIG_HOME || join(surroundings.userHome, ".config"), "systemd", "user");
  const [node = "", ...args] = syncOf(program).map(quoted);
  const service = [
    ...["[Unit]", "Description=Copy every agent's conversations into the turnkeep history", ""],
    ...["[Service]", "Type=oneshot", "Nice=10"],
    ...variablesOf(surroundings).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`),
    // Variables are replaced in the arguments, but not in the program's path.
    `ExecStart=${[node, ...args.map((word) => word.replaceAll("$", () => "$$"))].join(" ")}`,
  ];
  const timer = [
    ...["[Unit]", "Description=Run turnkeep sync every hour", ""],
    ...["[Timer]", "OnCalendar=hourly", "Persistent=true", ""],
    ...["[Install]", "WantedBy=timers.target"],
  ];
  const files = new Map(
    Object.entries({ service, timer }).map(([kind, lines]) => [
      join(folder, `${UNIT}.${kind}`),
      `${lines.join("\n")}\n`,
    ]),
  );
  return { ...timerHost(folder), title: "systemd", gives: "a sync every hour", hasMcp: false, files, settings: [] };
}
