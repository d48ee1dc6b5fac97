export type { TranscriptOptions } from "./facts.js";
export { renderHtml } from "./html/page.js";
export { renderMarkdown } from "./markdown/markdown.js";
