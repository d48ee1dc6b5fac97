import { readHermesFile } from "./hermes/read.js";
import { ForeignFileError, type Input, type ReadEvent } from "./input.js";
import type { Agent } from "./logs/agent.js";
import { agentOf } from "./logs/agents.js";
import { LogFile } from "./logs/log-file.js";
import { ReadCache } from "./read-cache.js";

async function* readLog(agent: Agent, input: Input, cache: ReadCache): AsyncGenerator<ReadEvent> {
  yield { type: "log", companions: (input.path && agent.companions?.(input.path)) || [] };
  const log = new LogFile(input);
  let isEmpty = true;
  for await (const event of agent.read(log, cache)) {
    isEmpty &&= event.type !== "session";
    yield event;
  }
  if (isEmpty) throw new ForeignFileError(`${input.name} is a log in which nothing was said.`);
  for (const text of log.warnings) yield { type: "warning", text };
}

/** Streams the conversations of any file that turnkeep knows, which it tells by its content. Many files can share a `cache`. */
export async function* readConversations(input: Input, cache: ReadCache = new ReadCache()): AsyncGenerator<ReadEvent> {
  const agent = await agentOf(input);
  yield* agent ? readLog(agent, input, cache) : readHermesFile(input);
}
