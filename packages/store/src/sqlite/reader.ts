import {
  asNumber,
  asText,
  OUTLINE_FIELDS,
  type Row,
  type RowCounts,
  type RowDetail,
  type SessionLink,
  type SessionRecord,
  type StoreReader,
  TRANSCRIPT_FIELDS,
} from "@turnkeep/core";
import type { Database, Statement } from "better-sqlite3";
import { columnOrNull, type Layout } from "./layout.js";
import { inPages } from "./pages.js";
import { Selection } from "./selection.js";
import type { SqlValue } from "./values.js";

function linkOf([id, parentId, source, endReason, endedAt, config, startedAt, lastMessageAt]: SqlValue[]): SessionLink {
  return {
    id: String(id),
    parentId: asText(parentId),
    source: asText(source),
    endReason: asText(endReason),
    isOpen: endedAt === null,
    modelConfig: asText(config),
    startedAt: asNumber(startedAt) ?? 0,
    lastMessageAt: asNumber(lastMessageAt),
  };
}

/** Reads inside a transaction that its owner has begun. */
export class SqliteReader implements StoreReader {
  readonly #statements = new Map<string, Statement<unknown[], SqlValue[]>>();
  #sessionColumns: Selection | undefined;

  constructor(
    protected readonly db: Database,
    protected readonly layout: Layout,
    /** Whether this transaction keeps writers out, and may end early. */
    private readonly blocksWriters = false,
  ) {}

  protected query(sql: string): Statement<unknown[], SqlValue[]> {
    const statement = this.#statements.get(sql) ?? this.db.prepare<unknown[], SqlValue[]>(sql).raw();
    this.#statements.set(sql, statement);
    return statement;
  }

  async session(id: string): Promise<SessionRecord | undefined> {
    this.#sessionColumns ??= new Selection(this.layout.sessions);
    const values = this.query(`SELECT ${this.#sessionColumns.sql} FROM sessions WHERE id = ?`).get(id);
    if (!values) return undefined;
    const session = { ...this.#sessionColumns.decode(values), id } as SessionRecord;
    if (asText(session.system_prompt_hash) && this.layout.tableNames.has("system_prompts")) {
      const [prompt] =
        this.query("SELECT prompt FROM system_prompts WHERE hash = ?").get(session.system_prompt_hash) ?? [];
      session.system_prompt = asText(prompt) ?? session.system_prompt;
    }
    return session;
  }

  #links(condition: string, ...parameters: string[]): SessionLink[] {
    const column = (name: string): string => columnOrNull(this.layout.sessions, name);
    // The bound leaves out odd values: SQLite sorts text above every number.
    const time = columnOrNull(this.layout.messages, "timestamp");
    const sql = `
      SELECT id, ${["parent_session_id", "source", "end_reason", "ended_at"].map(column).join(", ")},
        iif(${column("parent_session_id")} IS NULL, NULL, ${column("model_config")}), ${column("started_at")},
        (SELECT max(${time}) FROM messages WHERE session_id = sessions.id AND ${time} < 1e12)
      FROM sessions WHERE ${condition}`;
    return this.query(sql)
      .all(...parameters)
      .map(linkOf);
  }

  async link(id: string): Promise<SessionLink | undefined> {
    return this.#links("id = ?", id)[0];
  }

  async children(id: string): Promise<SessionLink[]> {
    return this.#links(`${columnOrNull(this.layout.sessions, "parent_session_id")} = ?`, id);
  }

  async links(): Promise<SessionLink[]> {
    return this.#links("typeof(id) IN ('text', 'integer')");
  }

  #ids(condition: string, text: string): string[] {
    return this.query(`SELECT id FROM sessions WHERE ${condition} ORDER BY id`)
      .all(text)
      .map(([id]) => String(id));
  }

  async idsStartingWith(prefix: string): Promise<string[]> {
    return this.#ids("instr(id, ?) = 1", prefix);
  }

  async idsTitled(title: string): Promise<string[]> {
    return this.#ids(`${columnOrNull(this.layout.sessions, "title")} = ?`, title);
  }

  async size(id: string): Promise<number> {
    return Number(this.query("SELECT count(*) FROM messages WHERE session_id = ?").get(id)?.[0]);
  }

  async countRows(id: string): Promise<RowCounts> {
    const [active, compacted] = ["active", "compacted"].map((name) => columnOrNull(this.layout.messages, name));
    const sql = `
      SELECT count(*), total(${active} IS NOT 0), total(${active} IS 0 AND ${compacted} <> 0), max(id)
      FROM messages WHERE session_id = ?`;
    const [all = 0, live = 0, archived = 0, lastRowId = 0] = this.query(sql).get(id)?.map(Number) ?? [];
    return { live, archived, undone: all - live - archived, lastRowId };
  }

  async narrowTo(ids: string[]): Promise<void> {
    if (!this.blocksWriters || !this.db.inTransaction) return;
    const { db } = this;
    // A temporary table hides the real one of the same name from every later query.
    db.pragma("query_only = OFF");
    const copy =
      "CREATE TEMP TABLE messages AS SELECT * FROM main.messages WHERE session_id IN (SELECT value FROM json_each(?))";
    db.prepare(copy).run(JSON.stringify(ids));
    db.exec("COMMIT");
    db.exec("CREATE INDEX temp.by_session ON messages(session_id, id); CREATE INDEX temp.by_id ON messages(id)");
    this.#statements.clear();
  }

  #selectionFor(detail: RowDetail): Selection {
    const { messages } = this.layout;
    if (detail === "outline")
      return new Selection(messages, OUTLINE_FIELDS, { content: "iif(role = 'tool', NULL, content)" });
    return new Selection(messages, detail === "transcript" ? TRANSCRIPT_FIELDS : undefined);
  }

  async *rows(id: string, detail: RowDetail): AsyncGenerator<Row[]> {
    const selection = this.#selectionFor(detail);
    // Old schemas have no index on (session_id, id). This way SQLite sorts the ids and not the whole rows.
    const sql = `SELECT ${selection.sql} FROM messages WHERE id IN (SELECT id FROM messages WHERE session_id = ?) ORDER BY id`;
    yield* inPages(this.db.prepare<[string], SqlValue[]>(sql).raw().iterate(id), (values) => selection.decode(values));
  }
}
