import { type FieldType, isObject, type JsonObject, unwrapJson } from "@turnkeep/core";
import { type Column, quoted, type Table } from "./layout.js";
import { EXTRA_COLUMN } from "./schema.js";
import { decodeValue, type SqlValue } from "./values.js";

/** Always small, and read for every row. */
const SMALL_INTEGERS = ["id", "active", "compacted"];

function expressionOf({ name, type }: Column): string {
  const column = quoted(name);
  if (/TEXT|CHAR|REAL/i.test(type) || SMALL_INTEGERS.includes(name)) return column;
  // JavaScript would round an integer past 2^53, so it leaves SQLite as digits.
  const limit = Number.MAX_SAFE_INTEGER;
  return `iif(${column} NOT BETWEEN -${limit} AND ${limit} AND typeof(${column}) = 'integer', ${column} || '', ${column})`;
}

/** Some columns of a table: the SQL that selects them, and the objects that its results stand for. */
export class Selection {
  readonly sql: string;
  readonly #names: string[];
  readonly #types: (FieldType | undefined)[];
  readonly #blank: JsonObject;

  constructor(table: Table, wanted?: readonly string[], overrides: Record<string, string> = {}) {
    const columns = [...table.columns.values()].filter(({ name }) => wanted?.includes(name) ?? true);
    const expressions = columns.map((column) =>
      Object.hasOwn(overrides, column.name) ? overrides[column.name] : expressionOf(column),
    );
    this.sql = [...expressions, ...(table.hasExtra ? [EXTRA_COLUMN] : [])].join(", ");
    this.#names = columns.map(({ name }) => name);
    this.#types = this.#names.map((name) => table.fields.get(name));
    this.#blank = Object.fromEntries(this.#names.map((name) => [name, null]));
  }

  decode(values: SqlValue[]): JsonObject {
    const names = this.#names;
    const record = { ...this.#blank };
    for (let at = 0; at < names.length; at++) {
      const value = values[at] ?? null;
      if (value !== null) record[names[at] ?? ""] = decodeValue(value, this.#types[at]);
    }
    const stored = values[names.length];
    const extra = typeof stored === "string" ? unwrapJson(stored) : undefined;
    return isObject(extra) ? { ...record, ...extra } : record;
  }
}
