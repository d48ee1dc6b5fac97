/**
 * Reads message rows in pages. Nearly all of a save's time in SQLite goes into handing values to JavaScript, one by
 * one, so this hands over as few as it can: a page in one call, and no column that has been null so far.
 */
import { isUtf8 } from "node:buffer";
import {
  CONTENT_JSON,
  type EncodedRow,
  OUTLINE_FIELDS,
  type Row,
  type RowDetail,
  STEER_END,
  TRANSCRIPT_FIELDS,
} from "@turnkeep/core/internal";
import type { Database, Statement } from "better-sqlite3";
import { quoted, type Table } from "./layout.js";
import { columnsFor, type Decode, decoderOf, expressionOf } from "./selection.js";
import type { SqlValue } from "./values.js";

const PAGE_ROWS = 128;
/** A row with more bytes than this in one field is a page of its own, so that no page is large. */
const LARGE = 64 * 1024;
/** Up to this many bytes, a string is cheaper to hand over than a buffer. */
const SHORT = 400;

/** The last value of each result says whether the others are all there is to the row. */
const WHOLE = 0;
const HAS_OTHER_COLUMNS = 1;
const IS_LARGE = 2;
/** Its content is stored as text, so a buffer in its place holds that text as JSON. */
const HAS_TEXT = 3;

const FIELDS: Partial<Record<RowDetail, readonly string[]>> = {
  outline: OUTLINE_FIELDS,
  transcript: TRANSCRIPT_FIELDS,
};
/** Bytes, since counting characters would go through the whole text. */
const IS_PLAIN_RESULT = `role = 'tool' AND substr(CAST(content AS BLOB), -${STEER_END.length}) IS NOT CAST('${STEER_END}' AS BLOB)`;
const RANGE = "id BETWEEN ? AND ?";
/** `json_each` counts as a table of the main database, and would need its lock again after `narrowTo` has let go. */
const LIST = `id IN (${Array(PAGE_ROWS).fill("?")})`;
/** These hold names, and measuring them in every row would slow a save. */
const NAMES = ["session_id", "role", "tool_call_id", "tool_name", "finish_reason", "display_kind"];

export class MessagePages {
  readonly #columns: string[];
  #selected: string[];
  #decode: Decode;
  readonly #statements = new Map<string, Statement<unknown[], SqlValue[]>>();

  constructor(
    private readonly db: Database,
    private readonly table: Table,
    private readonly detail: RowDetail,
  ) {
    this.#columns = columnsFor(table, FIELDS[detail]);
    this.#selected = this.#columns.filter((name) => name === "content");
    this.#decode = this.#decoder();
  }

  #decoder(): Decode {
    return decoderOf(this.table, this.#columns, this.#selected, this.detail === "encoded" ? [CONTENT_JSON] : []);
  }

  #mayBeLong(name: string): boolean {
    return !NAMES.includes(name) && !["integer", "real", "flag"].includes(this.table.fields.get(name) ?? "");
  }

  #sql(where: string, mayDefer: boolean): string {
    const others = this.#columns.filter((name) => !this.#selected.includes(name)).map(quoted);
    const hasContent = this.#selected.includes("content");
    const isSkipped = this.detail === "outline" ? IS_PLAIN_RESULT : "0";
    const isLong = (name: string): string =>
      mayDefer && this.#mayBeLong(name) ? `octet_length(${quoted(name)}) > ${LARGE}` : "0";
    const isLarge = hasContent ? isLong("content") : "0";
    const hasLongField = [...this.#selected.filter((name) => name !== "content").map(isLong), "0"].join(" OR ");
    // Plain text, which SQLite spells as JSON just as JavaScript would. Structured content begins with a NUL.
    const isPlain = `octet_length(content) > ${SHORT} AND typeof(content) = 'text' AND content >= char(1)`;
    const isEncoded = this.detail === "encoded" && hasContent ? isPlain : "0";
    const content = `CASE WHEN ${isSkipped} OR ${isLarge} THEN NULL WHEN ${isEncoded} THEN CAST(json_quote(content) AS BLOB) ELSE content END`;
    // These tests need not load the content, which may lie on many pages, unless it is large.
    const status = `CASE WHEN coalesce(${[...others, "NULL", "NULL"]}) IS NOT NULL THEN ${HAS_OTHER_COLUMNS}
      WHEN ${hasLongField} THEN ${IS_LARGE} WHEN ${isLarge} THEN iif(${isSkipped}, ${WHOLE}, ${IS_LARGE})
      WHEN ${hasContent ? "typeof(content) = 'text'" : "0"} THEN ${HAS_TEXT} ELSE ${WHOLE} END`;
    const values = this.#selected.map((name) => {
      if (name === "content") return content;
      const value = expressionOf(this.table, name);
      return isLong(name) === "0" ? value : `iif(${isLong(name)}, NULL, ${value})`;
    });
    return `SELECT ${[...values, status]} FROM messages WHERE ${where} ORDER BY id`;
  }

  #select(ids: number[], mayDefer: boolean): SqlValue[][] {
    const [first = 0, last = 0] = [ids[0], ids.at(-1)];
    const [where, parameters] =
      last - first < ids.length
        ? [RANGE, [first, last]]
        : [LIST, Array.from({ length: PAGE_ROWS }, (_, at) => ids[at] ?? last)];
    const key = where + mayDefer;
    const statement =
      this.#statements.get(key) ?? this.db.prepare<unknown[], SqlValue[]>(this.#sql(where, mayDefer)).raw();
    this.#statements.set(key, statement);
    const results = statement.all(parameters);
    if (!results.some((values) => values.at(-1) === HAS_OTHER_COLUMNS)) return results;

    const counts = this.#columns.map((name) => `count(${quoted(name)})`);
    const used = this.db
      .prepare<unknown[], number[]>(`SELECT ${counts} FROM messages WHERE ${where}`)
      .raw()
      .get(parameters);
    this.#selected = this.#columns.filter((name, at) => used?.[at] || this.#selected.includes(name));
    this.#decode = this.#decoder();
    this.#statements.clear();
    return this.#select(ids, mayDefer);
  }

  #rowOf(values: SqlValue[], decode: Decode, contentAt: number): Row {
    const json = values[contentAt];
    if (values.at(-1) !== HAS_TEXT || !Buffer.isBuffer(json)) return decode(values);
    values[contentAt] = null;
    const row: EncodedRow = decode(values);
    if (isUtf8(json)) row[CONTENT_JSON] = json;
    else row.content = JSON.parse(json.toString()) as string;
    return row;
  }

  /** `ids` are in ascending order. */
  *read(ids: number[], mayDefer = true): Generator<Row[]> {
    for (let from = 0; from < ids.length; from += PAGE_ROWS) {
      const results = this.#select(ids.slice(from, from + PAGE_ROWS), mayDefer);
      const [decode, contentAt] = [this.#decode, this.#selected.indexOf("content")];
      let page: Row[] = [];
      for (let at = 0; at < results.length; at++) {
        const values = results[at] ?? [];
        if (values.at(-1) !== IS_LARGE) page.push(this.#rowOf(values, decode, contentAt));
        else {
          yield page;
          page = [];
          yield* this.read(ids.slice(from + at, from + at + 1), false);
        }
      }
      yield page;
    }
  }
}
