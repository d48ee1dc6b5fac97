/** Which turns of the main conversation set subagents to work, so that a rewind takes their work back too. */
import { fingerprint, type Json, type JsonObject, type RowState } from "@turnkeep/core";
import type { LogRecord } from "../log-file.js";
import { blocksOf, contentOf, objectOf, spelled } from "../rows.js";

/** Whether a subagent's task was taken back, given the record that sets it. */
export type IsTakenBack = (task: JsonObject, isFirst: boolean) => boolean;

const keyOf = (kind: "agent" | "turn" | "task", value: Json | undefined): string | undefined =>
  typeof value === "string" && value ? `${kind} ${kind === "task" ? fingerprint(value) : value}` : undefined;

export class Delegations {
  /** What a subagent's records can be known by → the lines of the main conversation that have it. */
  readonly #lines = new Map<string | undefined, number[]>();

  add({ line, record }: LogRecord): void {
    const calls = blocksOf(objectOf(record.message).content).filter(({ type }) => type === "tool_use");
    for (const key of [
      keyOf("agent", objectOf(record.toolUseResult).agentId ?? objectOf(record.data).agentId),
      keyOf("turn", record.promptId),
      ...calls.map(({ input }) => keyOf("task", objectOf(input).prompt)),
    ]) {
      if (!key) continue;
      const lines = this.#lines.get(key) ?? [];
      lines.push(line);
      this.#lines.set(key, lines);
    }
  }

  judge(states: Map<number, RowState>): IsTakenBack {
    const verdicts = new Map(
      [...this.#lines].map(([key, lines]) => [key, lines.every((line) => states.get(line) === "undone")]),
    );
    return ({ agentId, promptId, message }, isFirst) => {
      const ofAgent = verdicts.get(keyOf("agent", agentId));
      if (ofAgent || (isFirst && ofAgent === false)) return ofAgent;
      // An interrupted subagent has no result that names it, and a resumed one has tasks from several turns.
      const text = spelled(contentOf(blocksOf(objectOf(message).content)));
      return verdicts.get(keyOf("turn", promptId)) ?? verdicts.get(keyOf("task", text)) ?? false;
    };
  }
}
