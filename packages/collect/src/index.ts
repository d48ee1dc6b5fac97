export { type DemoHistory, makeDemoHistory } from "./demo/demo.js";
export type { Exclusions } from "./exclusions.js";
export { type MergeReport, mergeHistory } from "./merge.js";
export type { Change, Failure, SourceReport } from "./pass.js";
export { AGENT_NAMES, parseAgent } from "./sources/find.js";
export { historyStatus, type SourceStatus, type StatusReport, syncedProfiles } from "./status.js";
export { type PassReport, type SyncOptions, syncHistory } from "./sync.js";
export { type WatchOptions, watchSources } from "./watch.js";
