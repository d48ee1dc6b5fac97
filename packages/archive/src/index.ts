export { makeDemo } from "./demo/demo.js";
export { type ExportReport, type ExportRequest, exportSessions } from "./export.js";
export type { Target } from "./files/output.js";
export type { FileFormat, FileOptions } from "./formats.js";
export { type Saved, type SaveRequest, saveSession } from "./save.js";
