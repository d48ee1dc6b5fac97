export { MAX_NESTING, MAX_RECORD_SIZE } from "@turnkeep/core/internal";
