export { Config, readConfig } from "./config.js";
export { readEnvFile } from "./env-file.js";
export * from "./home.js";
export { ChatRoutes } from "./sqlite/chat-routes.js";
export { tryLock } from "./sqlite/file-lock.js";
export { ScratchStore } from "./sqlite/scratch.js";
export { StagedFile, Staging } from "./sqlite/staging.js";
export { openStore, SqliteStore, type StoreOptions } from "./sqlite/store.js";
export { readTextFile } from "./text-file.js";
