/** `turnkeep install` and `uninstall`. One place that fails stops no other. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { messageOf, TurnkeepError, UsageError } from "@turnkeep/core/internal";
import type { ProfileOptions } from "@turnkeep/store";
import { AGENTS, type AgentName, agentHost, agentSetup, foldersOf, isAgent, usualFolderOf } from "./agents.js";
import { carryOut, type Step, stepFor, takeBack } from "./changes.js";
import { listReceipts, type Receipt, readReceipt, receiptOf } from "./receipts.js";
import type { Program, Setup, Surroundings } from "./setup.js";
import { cronLine, hasSystemd, TIMER, timerHost, timerSetup } from "./timer.js";

export interface Selection extends Partial<Surroundings>, Pick<ProfileOptions, "home" | "profile"> {
  /** With neither of these: every agent, and for an uninstall the timer too. */
  agents?: string[];
  timer?: boolean;
}

export interface InstallRequest extends Selection {
  program: Program;
  /** Without it, a server that was installed before stays. */
  mcp?: boolean;
}

export interface Outcome {
  /** An agent, or "timer". */
  name: string;
  folder: string;
  outcome: "installed" | "unchanged" | "removed" | "failed";
  /** Why it failed, or what the user has to do next. */
  note: string | null;
}

export interface InstallPlan {
  steps: Step[];
  /** The places that need no step, or can have none. */
  settled: Outcome[];
  /** Set if the timer was asked for where there is no systemd. */
  cron?: string;
  apply(): Outcome[];
}

const surroundingsOf = ({ env = process.env, userHome = homedir() }: Selection): Surroundings => ({ env, userHome });

function agentsOf({ agents = [] }: Selection): AgentName[] {
  const other = agents.find((name) => !isAgent(name));
  if (other === undefined) return [...new Set(agents.filter(isAgent))];
  throw new UsageError(`There is no plugin for ${other}, only for ${AGENTS.join(", ")}. --timer syncs every agent.`);
}

function attempt(name: string, folder: string, work: () => Pick<Outcome, "outcome" | "note"> | undefined): Outcome[] {
  try {
    const result = work();
    return result ? [{ name, folder, ...result }] : [];
  } catch (error) {
    return [{ name, folder, outcome: "failed", note: messageOf(error) }];
  }
}

/** Changes nothing. */
export function planInstall(request: InstallRequest): InstallPlan {
  const [surroundings, named, { program }] = [surroundingsOf(request), agentsOf(request), request];
  const [steps, settled]: [Step[], Outcome[]] = [[], []];
  const consider = (name: string, folder: string, setupAfter: (earlier: Receipt | undefined) => Setup): void => {
    const outcomes = attempt(name, folder, () => {
      const earlier = receiptOf({ name, folder }, surroundings);
      const step = stepFor(setupAfter(earlier), earlier, surroundings);
      return step ? void steps.push(step) : { outcome: "unchanged", note: null };
    });
    settled.push(...outcomes);
  };
  for (const name of named.length > 0 || request.timer ? named : AGENTS) {
    const usual = usualFolderOf(name, surroundings);
    const failures = attempt(name, usual, () => {
      const folders = foldersOf(name, surroundings, request);
      if (folders.length === 0 && named.length > 0)
        throw new TurnkeepError(`It was not found in ${usual}. Start it once, and try again.`);
      for (const folder of folders)
        consider(name, folder, (earlier) => agentSetup(name, folder, program, Boolean(request.mcp || earlier?.hasMcp)));
      return undefined;
    });
    settled.push(...failures);
  }
  const timer = request.timer && hasSystemd(surroundings) ? timerSetup(program, surroundings) : undefined;
  if (timer) consider(TIMER, timer.folder, () => timer);
  else if (!request.timer && steps.length + settled.length === 0)
    throw new TurnkeepError(
      `Found none of ${AGENTS.join(", ")}, on PATH or by its folder. Start yours once, and try again.`,
    );

  const install = (step: Step): Outcome[] =>
    attempt(step.setup.name, step.setup.folder, () => {
      carryOut(step, program, surroundings);
      return { outcome: "installed", note: step.setup.next ?? null };
    });
  const cron = request.timer && !timer ? cronLine(program, surroundings) : undefined;
  return { steps, settled, cron, apply: () => steps.flatMap(install) };
}

/** It goes by the receipts, so it needs neither the agents' programs nor the variables that were set at the install. */
export function uninstall(selection: Selection = {}): Outcome[] {
  const surroundings = surroundingsOf(selection);
  const names = [...agentsOf(selection), ...(selection.timer ? [TIMER] : [])];
  const namesHome = selection.home !== undefined || selection.profile !== undefined;
  const profiles = namesHome ? foldersOf("hermes", surroundings, selection) : undefined;
  return listReceipts(surroundings).flatMap(({ name, path }) => {
    if (names.length > 0 && !names.includes(name)) return [];
    let folder = path;
    const outcomes = attempt(name, path, () => {
      const receipt = readReceipt(path);
      if (!receipt || (name === "hermes" && profiles?.includes(receipt.folder) === false)) return undefined;
      folder = receipt.folder;
      takeBack(isAgent(name) ? agentHost(name, folder) : timerHost(folder), receipt, surroundings);
      return { outcome: "removed", note: null };
    });
    return outcomes.map((outcome) => ({ ...outcome, folder }));
  });
}

/** The installs that start a Node or a turnkeep that is gone. They can record no failure of their own. */
export function brokenInstalls(selection: Selection = {}): Outcome[] {
  return listReceipts(surroundingsOf(selection)).flatMap(({ name, path }) =>
    attempt(name, path, () => {
      const gone = Object.values(readReceipt(path)?.program ?? {}).find((file) => !existsSync(file));
      if (gone === undefined) return undefined;
      throw new TurnkeepError(
        `Its sync starts ${gone}, which is gone. Run \`turnkeep install ${isAgent(name) ? name : "--timer"}\`.`,
      );
    }),
  );
}
