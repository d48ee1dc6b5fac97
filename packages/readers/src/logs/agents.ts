import { type JsonObject, TurnkeepError } from "@turnkeep/core";
import type { Input } from "../input.js";
import { JsonCursor } from "../json-cursor.js";
import type { Agent } from "./agent.js";
import { claudeCode } from "./claude-code/agent.js";
import { codex } from "./codex/agent.js";
import { pi } from "./pi/agent.js";

export const AGENTS: readonly Agent[] = [claudeCode, codex, pi];

/** Their values can be as large as the file, so a record that has one is not read to its end. */
const HERMES_KEYS = ["messages", "sessions", "segments", "ancestors", "turnkeep", "role"];
const RECORDS_LOOKED_AT = 20;

/** The agent whose log this is, if it is one. */
export async function agentOf(input: Input): Promise<Agent | undefined> {
  const cursor = new JsonCursor({ ...input, text: () => input.text("lenient") });
  try {
    for (let count = 0; count < RECORDS_LOOKED_AT && (await cursor.peek()) === "{"; count++) {
      const record: JsonObject = {};
      for await (const key of cursor.keys()) {
        if (HERMES_KEYS.includes(key)) return undefined;
        record[key] = await cursor.value();
      }
      const agent = AGENTS.find((candidate) => candidate.recognises(record));
      if (agent) return agent;
    }
  } catch (error) {
    // The other reader says what is wrong with it.
    if (!(error instanceof TurnkeepError)) throw error;
  } finally {
    await cursor.close();
  }
  return undefined;
}
