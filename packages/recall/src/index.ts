export type { ListRequest, SearchRequest } from "./find.js";
export type { ReadRequest } from "./read.js";
export { Recall, type RecallOptions } from "./recall.js";
