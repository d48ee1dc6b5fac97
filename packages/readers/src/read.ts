import { readHermesFile } from "./hermes/read.js";
import type { Input, ReadEvent } from "./input.js";
import { agentOf } from "./logs/agents.js";
import { readLog } from "./logs/read-log.js";
import { ReadCache } from "./read-cache.js";

/** Streams the conversations of any file that turnkeep knows, which it tells by its content. Many files can share a `cache`. */
export async function* readConversations(input: Input, cache: ReadCache = new ReadCache()): AsyncGenerator<ReadEvent> {
  const agent = await agentOf(input);
  yield* agent ? readLog(agent, input, cache) : readHermesFile(input);
}
