import type { JsonObject } from "@turnkeep/core";
import type { Holding } from "../holding.js";
import type { ReadEvent } from "../input.js";
import type { ReadCache } from "../read-cache.js";
import type { LogFile } from "./log-file.js";

/** All that turnkeep knows of one agent. To add another, write one of these and list it in `agents.ts`. */
export interface Agent {
  /** As `--from` spells it. */
  name: string;
  /** The `source` of its sessions. */
  source: string;
  /** Raised whenever turnkeep reads the format better, so that what has not changed is read again. */
  version: number;
  /** Where it keeps its logs. */
  folders(env: NodeJS.ProcessEnv, userHome: string): string[];
  /** All that it keeps on this machine, with parents ahead of their subagents and forks. No conversation is opened. */
  holdings(env: NodeJS.ProcessEnv, userHome: string): Holding[];
  /** Folders whose logs belong with this one, such as those of its subagents. */
  companions?(path: string): string[];
  /** Whether the file lies where this agent keeps what is no log, such as a tool's whole output. */
  isSideFile?(path: string): boolean;
  /** Whether a record near the start of a file shows that this agent wrote it. */
  recognises(record: JsonObject): boolean;
  read(log: LogFile, cache: ReadCache): AsyncIterable<ReadEvent>;
}
