export { ImageRemover } from "./attachments.js";
export { type InheritedHead, keeperIdOf, keeperOf } from "./branch/keeper.js";
export * from "./cached.js";
export { type Cap, DEFAULT_CAP, ExportTooLargeError, exportCommand } from "./cap.js";
export { type Part, partsOf, type ToolCall, textOf, toolCallsOf } from "./content.js";
export * from "./conversations.js";
export * from "./editing.js";
export * from "./errors.js";
export * from "./excerpt.js";
export * from "./fields.js";
export type { ConversationFilter } from "./filter.js";
export * from "./json.js";
export {
  chainOf,
  findConversation,
  isOffshoot,
  newestTitle,
  offshootKeyOf,
  ROTATED,
  resolveConversation,
} from "./lineage.js";
export * from "./lines.js";
export * from "./listing.js";
export * from "./marks.js";
export { STEER_END } from "./projection/machine-text.js";
export { asTyped, isHidden, isPrompt, readRowText, summaryContent } from "./projection/own-text.js";
export type { ConversationCounts } from "./projection/project.js";
export { fingerprint, sayingOf } from "./projection/saying.js";
export * from "./request.js";
export * from "./rows.js";
export { type SearchHit, searchMessages } from "./search.js";
export * from "./set-aside.js";
export * from "./snapshot.js";
export * from "./snapshot-json.js";
export { snapshotSchema } from "./snapshot-schema.js";
export * from "./store.js";
export * from "./text.js";
export * from "./time.js";
export * from "./titles.js";
export type { CompactionEntry, MessageEntry, TranscriptEntry } from "./transcript.js";
export * from "./trim.js";
export * from "./usage.js";
