/** What a snapshot may hold. Readers refuse more, and so writers do too. */
import { TurnkeepError } from "./errors.js";

/** One message, or the fields of one session together, in characters of JSON. A 4 MB image takes about 5.4 million. */
export const MAX_RECORD_SIZE = 128 * 1024 * 1024;

/** Levels of lists and objects inside one message or field. */
export const MAX_NESTING = 128;

/** What a field counts towards its session's size. The constant part keeps countless tiny fields from passing. */
export const fieldSizeOf = (key: string, jsonLength: number): number => key.length + jsonLength + 100;

/** A snapshot was not written, because it could not be imported again. */
export class RecordLimitError extends TurnkeepError {}
