/** Which agent's conversation a command was started from. Agents say so in variables, which all their children inherit. */
import { UnknownSessionError, UsageError } from "@turnkeep/core";

/** `session` holds the id, and `marker` only shows that the agent runs. turnkeep's integrations set those with its name. */
const VARIABLES: Record<string, { session: string[]; marker: string }> = {
  hermes: { session: ["HERMES_SESSION_ID"], marker: "HERMES_AGENT" },
  claude: { session: ["CLAUDE_CODE_SESSION_ID"], marker: "CLAUDECODE" },
  codex: { session: ["CODEX_THREAD_ID", "CODEX_SESSION_ID"], marker: "CODEX_SANDBOX" },
  pi: { session: ["TURNKEEP_PI_SESSION"], marker: "PI_CODING_AGENT" },
  opencode: { session: ["TURNKEEP_OPENCODE_SESSION"], marker: "OPENCODE" },
  gemini: { session: [], marker: "GEMINI_CLI" },
  openclaw: { session: [], marker: "OPENCLAW_SHELL" },
};

export interface Caller {
  agent: string;
  session: string;
  variable: string;
}

/** Undefined outside any agent, or outside `only`. It never guesses, since another conversation may be private. */
export function callerOf(env: NodeJS.ProcessEnv, only?: string): Caller | undefined {
  const running = Object.entries(VARIABLES).flatMap(([agent, { session, marker }]) => {
    const variable = [...session, marker].find((name) => env[name]?.trim());
    return variable && agent === (only ?? agent) ? [{ agent, variable, hasId: variable !== marker }] : [];
  });
  const [first, second] = running;
  if (!first) return undefined;
  if (second)
    throw new UsageError(
      `${running.map(({ variable }) => variable).join(" and ")} are set, so this may be the conversation of any of several agents. Pick one with --agent ${running.map(({ agent }) => agent).join(" or ")}.`,
    );
  const { agent, variable, hasId } = first;
  if (hasId) return { agent, variable, session: String(env[variable]).trim() };
  const plugin = agent === "openclaw" ? "" : `, or use the save command that \`turnkeep install ${agent}\` adds`;
  throw new UnknownSessionError(
    `This runs inside ${agent} (${variable} is set), which does not say in which conversation. Pass --agent ${agent} --session ID${plugin}.`,
  );
}
