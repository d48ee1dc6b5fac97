export { MAX_NESTING, MAX_RECORD_SIZE } from "@turnkeep/core/internal";
export type { Holding, Piece } from "./holding.js";
export { bytesInput, ForeignFileError, fileInput, type Input, type LogFacts, type ReadEvent } from "./input.js";
export type { Agent } from "./logs/agent.js";
export { AGENTS, isSideFile } from "./logs/agents.js";
export { isPreview } from "./logs/previews.js";
export { subagentLogsNear } from "./logs/subagent-logs.js";
export { readConversations } from "./read.js";
export { ReadCache } from "./read-cache.js";
