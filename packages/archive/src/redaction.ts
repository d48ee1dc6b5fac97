/** Redaction: the one step between loading a snapshot and rendering it. The rules are in `@turnkeep/redact`. */
import {
  asText,
  BYTES_TAG,
  isHidden,
  isObject,
  type Json,
  type JsonObject,
  MESSAGE_FIELDS,
  type Part,
  ROUTING_FIELDS,
  type Row,
  type RowState,
  readRowText,
  rowState,
  type SaveSnapshot,
  SESSION_FIELDS,
  type SessionRecord,
  type TranscriptEntry,
  USAGE_FIELD,
  USAGE_FIELDS,
  unwrapJson,
  withMarks,
} from "@turnkeep/core";
import type { Redactor } from "@turnkeep/redact";
import type { Profile } from "@turnkeep/store";
import { redactorFor } from "./own-secrets.js";

/** What the user never saw, and would not think to check before sharing. */
const UNSEEN = new Set([
  ...ROUTING_FIELDS,
  "system_prompt",
  "system_prompt_hash",
  "api_content",
  "platform_message_id",
]);
/** The same kind of thing, under names that a newer Hermes or a platform may use. */
const IDENTITY =
  /(?:user|chat|thread|sender|author|guild|channel|peer|team)_?(?:id|name|title|handle)|^(?:sender|author|mirror_source)$/i;
/** These hold what was said, which is masked and never left out. */
const SAID = ["content", "tool_calls"];

/** An extra word such as "user" must not break the file. */
const STRUCTURE = [
  ...SESSION_FIELDS.keys(),
  ...MESSAGE_FIELDS.keys(),
  ...USAGE_FIELDS.keys(),
  USAGE_FIELD,
  ..."user assistant tool system compression type text function name arguments image_url url".split(" "),
];

function withoutUnseen(value: Json | undefined): Json | undefined {
  if (Array.isArray(value)) return value.map((inner) => withoutUnseen(inner) ?? null);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, inner]) => [name, isUnseen(name) ? null : withoutUnseen(inner)]),
  );
}

const isUnseen = (name: string): boolean => UNSEEN.has(name) || IDENTITY.test(name);

/** A system prompt can also be a row. A hidden summary stays, since the transcript's dividers depend on it. */
const isUnseenRow = (row: Row): boolean => isHidden(row) && readRowText(row).summary === undefined;

const bytesIn = (value: Json | undefined): string | undefined =>
  isObject(value) && typeof value[BYTES_TAG] === "string"
    ? Buffer.from(value[BYTES_TAG], "base64").toString("latin1")
    : undefined;

export class Redaction {
  private constructor(private readonly redactor: Redactor) {}

  /** With a profile, it also knows the secrets in that profile's settings, and the user's own words. */
  static async create(profile: Profile | undefined): Promise<Redaction> {
    return new Redaction(await redactorFor(profile, STRUCTURE));
  }

  /** How many different secrets of each kind have been masked so far. */
  get masked(): Record<string, number> {
    return this.redactor.counts();
  }

  #learnRecord(record: JsonObject): void {
    for (const name in record) {
      const value = record[name];
      if (value && typeof value !== "number") this.redactor.learn(bytesIn(value) ?? value, name);
    }
  }

  /**
   * Reads all that is stored, undone rows too: an undone prompt is often the one that showed a value to be secret.
   * Returns how many rows will be left out whole.
   */
  async learn(snapshot: SaveSnapshot): Promise<Record<RowState, number>> {
    const leftOut = { live: 0, archived: 0, undone: 0 };
    for (const [index, session] of snapshot.sessions.entries()) {
      this.#learnRecord(session);
      for (const id of [session.user_id, session.chat_id]) this.redactor.remember(asText(id) ?? "", "chat-id");
      for await (const page of snapshot.storedRows(index)) {
        for (const row of page) {
          this.#learnRecord(row);
          if (isUnseenRow(row)) leftOut[rowState(row)]++;
        }
      }
    }
    for await (const page of snapshot.inherited?.storedRows() ?? []) for (const row of page) this.#learnRecord(row);
    return leftOut;
  }

  #maskField(name: string, value: Json | undefined): Json | undefined {
    if (isUnseen(name)) return null;
    const bytes = bytesIn(value);
    if (bytes !== undefined)
      return { [BYTES_TAG]: Buffer.from(this.redactor.mask(bytes, name), "latin1").toString("base64") };
    if (SAID.includes(name)) return this.redactor.mask(value);
    const inner = typeof value === "string" && /^\s*[[{]/.test(value) ? unwrapJson(value) : undefined;
    if (inner === undefined) return this.redactor.mask(withoutUnseen(value), name);
    // JSON in a string keeps its spelling unless something in it has to go.
    const cleaned = JSON.stringify(withoutUnseen(inner));
    return this.redactor.mask(cleaned === JSON.stringify(inner) ? value : cleaned, name);
  }

  #maskRecord(record: JsonObject): JsonObject {
    const fields = Object.entries(record).map(([name, value]) => [
      this.redactor.mask(name),
      value && this.#maskField(name, value),
    ]);
    return Object.fromEntries(fields);
  }

  #maskEntry(entry: TranscriptEntry): TranscriptEntry {
    const mask = <T>(text: T): T => this.redactor.mask(text);
    if (entry.type === "compaction") return { ...entry, summary: mask(entry.summary) };
    const maskPart = (part: Part): Part =>
      part.type === "text" ? { ...part, text: mask(part.text) } : { ...part, url: mask(part.url) };
    return {
      ...entry,
      name: mask(entry.name),
      reasoning: mask(entry.reasoning),
      parts: entry.parts.map(maskPart),
      calls: entry.calls.map((call) => ({ id: mask(call.id), name: mask(call.name), arguments: mask(call.arguments) })),
      callId: mask(entry.callId),
    };
  }

  /** The snapshot with its secrets masked. Which rows are the same message was settled before, so none merge. */
  async apply(snapshot: SaveSnapshot): Promise<SaveSnapshot> {
    const { counts, inherited } = snapshot;
    const { live, archived } = await this.learn(snapshot);
    const sessions = snapshot.sessions.map((session) =>
      withMarks(this.#maskRecord(session) as SessionRecord, { redacted: true }),
    );
    return {
      sessions,
      tip: sessions.at(-1) ?? snapshot.tip,
      notes: { ...snapshot.notes, redacted: true },
      counts: { ...counts, live: counts.live - live, archived: counts.archived - archived },
      firstPrompt: this.redactor.mask(snapshot.firstPrompt),
      inherited: inherited && {
        ...inherited,
        from: this.redactor.mask(inherited.from),
        rows: () => mapPages(inherited.rows(), (row) => [this.#maskRecord(row)]),
        storedRows: () => mapPages(inherited.storedRows(), (row) => [this.#maskRecord(row)]),
      },
      rows: (index) => mapPages(snapshot.rows(index), (row) => (isUnseenRow(row) ? [] : [this.#maskRecord(row)])),
      storedRows: (index) => mapPages(snapshot.storedRows(index), (row) => [this.#maskRecord(row)]),
      transcript: (places) => mapPages(snapshot.transcript(places), (entry) => [this.#maskEntry(entry)]),
    };
  }
}

async function* mapPages<T>(pages: AsyncIterable<T[]>, change: (item: T) => T[]): AsyncGenerator<T[]> {
  for await (const page of pages) yield page.flatMap(change);
}
