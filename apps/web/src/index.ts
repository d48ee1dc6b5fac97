export type { Settings } from "./processes/messages.js";
export { type ServeOptions, type Serving, serve } from "./server.js";
