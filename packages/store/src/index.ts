export { Config, readConfig } from "./config.js";
export * from "./home.js";
export { openStore, SqliteStore, type StoreOptions } from "./sqlite/store.js";
