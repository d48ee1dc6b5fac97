/** Finds the agents of one user on one machine. */
import { UsageError } from "@turnkeep/core";
import { AGENTS } from "@turnkeep/readers";
import { HERMES, hermesHomes, hermesSources } from "./hermes.js";
import { agentSources } from "./logs.js";
import type { AgentSource } from "./source.js";

export interface Surroundings {
  machine: string;
  /** Tells this machine's files from those of another at the same paths. The default is its name. */
  identity?: string;
  env: NodeJS.ProcessEnv;
  userHome: string;
  /** Only this Hermes home, and only this profile. */
  home?: string;
  profile?: string;
}

export const AGENT_NAMES: readonly string[] = [HERMES, ...AGENTS.map(({ name }) => name)];

/** People also write "Claude Code" and "gemini-cli". Undefined for any other word. */
export function agentNamed(given: string): string | undefined {
  const name = given
    .trim()
    .toLowerCase()
    .replace(/[ _-](?:code|cli|agent)$/, "");
  return AGENT_NAMES.find((known) => known === name);
}

export function parseAgent(given: string): string {
  const name = agentNamed(given);
  if (name !== undefined) return name;
  throw new UsageError(`'${given}' is not an agent that turnkeep reads. Use ${AGENT_NAMES.join(", ")}.`);
}

/** Where each agent is looked for. */
export function foldersOf(agent: string, surroundings: Surroundings): string[] {
  const known = AGENTS.find(({ name }) => name === agent);
  return known ? known.folders(surroundings.env, surroundings.userHome) : hermesHomes(surroundings);
}

/** Hermes comes last, since it may hold imported copies of the others' conversations. */
export function findSources(agents: readonly string[], surroundings: Surroundings): AgentSource[] {
  return [
    ...AGENTS.flatMap((agent) => (agents.includes(agent.name) ? agentSources(agent, surroundings) : [])),
    ...(agents.includes(HERMES) ? hermesSources(surroundings) : []),
  ];
}
