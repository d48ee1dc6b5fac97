export { checkRemoteName } from "./commands/remote-name.js";
export { COMMANDS, type CommandLine, findCommand, parseCommand, runCommand } from "./commands/run.js";
export { describeCompaction } from "./commands/turns.js";
export { type CommandResult, isGuest, type SlashCommand, type Surface } from "./commands/types.js";
export * from "./errors.js";
export type { Compacted, CompactRequest, LiveSessionOptions, Opening, TurnOptions } from "./live-session.js";
export type { Completion, Usage } from "./model/complete.js";
export { readModelName, readModelSettings } from "./model/settings.js";
export { LiveSession } from "./profiles.js";
