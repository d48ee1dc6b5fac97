/** One message, or the fields of one session together, in characters of JSON. A 4 MB image takes about 5.4 million. */
export const MAX_RECORD_SIZE = 128 * 1024 * 1024;

/** Levels of lists and objects inside one message or field. */
export const MAX_NESTING = 128;
