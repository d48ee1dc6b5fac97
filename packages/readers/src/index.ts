export { bytesInput, ForeignFileError, fileInput, type Input, type ReadEvent } from "./input.js";
export { MAX_NESTING, MAX_RECORD_SIZE } from "./limits.js";
export type { Agent } from "./logs/agent.js";
export { AGENTS } from "./logs/agents.js";
export { readConversations } from "./read.js";
export { ReadCache } from "./read-cache.js";
