export { readHermesFile as readConversations } from "./hermes/read.js";
export { ForeignFileError, fileInput, type Input, type ReadEvent } from "./input.js";
export { MAX_NESTING, MAX_RECORD_SIZE } from "./limits.js";
