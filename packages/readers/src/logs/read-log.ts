import type { Holding, Piece } from "../holding.js";
import { ForeignFileError, fileInput, type Input, type ReadEvent } from "../input.js";
import type { ReadCache } from "../read-cache.js";
import type { Agent } from "./agent.js";
import { LogFile } from "./log-file.js";

export const LOG_NAME = /^[^.].*\.jsonl(?:\.gz|\.zst)?$/;

export async function* readLog(agent: Agent, input: Input, cache: ReadCache): AsyncGenerator<ReadEvent> {
  yield { type: "log", companions: (input.path && agent.log?.companions?.(input.path)) || [] };
  const log = new LogFile(input);
  const seen = new Set<ReadEvent["type"]>();
  for await (const event of agent.log?.read(log, cache) ?? []) {
    seen.add(event.type);
    yield event;
  }
  if (!seen.has("session")) {
    if (!seen.has("rows") && !log.isDamaged)
      throw new ForeignFileError(`${input.name} is a log in which nothing was said.`);
    throw log.damage;
  }
  if (log.isDamaged) yield { type: "damaged" };
  for (const text of log.warnings) yield { type: "warning", text };
}

export const logPiece = (agent: Agent, path: string, stamp: string, cache: ReadCache): Piece => ({
  key: "log",
  stamp,
  events: () => readLog(agent, fileInput(path), cache),
});

export const logHolding = (agent: Agent, path: string, stamp: string): Holding => ({
  path,
  stamp,
  async *pieces(cache) {
    yield logPiece(agent, path, stamp, cache);
  },
});
