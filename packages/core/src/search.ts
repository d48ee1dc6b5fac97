/** Finding a phrase in the messages of transcripts. The phrase is only ever text. */
import { keeperIdOf } from "./branch/keeper.js";
import { lendersOf } from "./branch/lenders.js";
import { textOf } from "./content.js";
import { type Conversation, matchingConversations, readEach, recordsOf } from "./conversations.js";
import { UnknownSessionError, UsageError } from "./errors.js";
import type { ConversationFilter } from "./filter.js";
import { isObject, type Json, unwrapJson } from "./json.js";
import { headingOf, readSnapshot } from "./snapshot.js";
import type { Needle, SessionSource, StoreReader } from "./store.js";
import { formatCount, withoutTerminalCodes } from "./text.js";
import type { MessageEntry } from "./transcript.js";
import { type OnUnreadable, unlessUnreadable } from "./unreadable.js";

export interface SearchHit {
  /** The conversation's tip. */
  session_id: string;
  title: string | null;
  role: MessageEntry["role"];
  timestamp: number | null;
  archived: boolean;
  /** On one line. The phrase is `excerpt.slice(...match)`. */
  excerpt: string;
  match: [start: number, end: number];
}

const MAX_PHRASE = 1000;
const CONTEXT = 50;
const LONGEST_GAP = 40;

/** Turkish pairs the upper and lower case of these letters differently, so each of them matches all four. */
const I_FORMS = ["i", "I", "İ", "ı"];

function spellingsOf(character: string): string[] {
  const cases = I_FORMS.includes(character) ? I_FORMS : [character, character.toLowerCase(), character.toUpperCase()];
  return [...new Set(cases.flatMap((form) => [form, form.normalize("NFD")]))];
}

function patternOf(phrase: string): RegExp {
  const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  // The `i` flag folds case letter by letter. It knows neither that ß is SS, nor that é may be two characters.
  const pieces = phrase.match(/ss|\s+|./gisu)?.map((piece) => {
    // A phrase may be wrapped, and the line after it indented.
    if (/^\s/.test(piece)) return `\\s{1,${piece.length + LONGEST_GAP}}`;
    return `(?:${(/^(?:ss|ß)$/iu.test(piece) ? ["ss", "ß"] : spellingsOf(piece)).map(literal).join("|")})`;
  });
  return new RegExp(pieces?.join("") ?? "", "iu");
}

const jsonEscaped = (text: string): string =>
  text.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/**
 * What the store looks for to narrow the search. Every row that has the phrase holds one of these needles, however
 * its JSON is escaped and wherever colour codes or line breaks part its words.
 */
function needlesOf(phrase: string): Needle[] {
  const longest = (runs: string[] | null): string => (runs ?? []).reduce((a, b) => (b.length > a.length ? b : a), "");
  const words = phrase.split(/s{2,}|\W/i).filter(Boolean);
  const caseless = longest(phrase.match(/[\p{Lo}\p{So}]+/gu));
  const letter = /[^\0-\x7fßẞσςΣİı]/u.exec(phrase)?.[0];
  if (longest(words).length >= 3 || (!caseless && !letter)) return words.length > 0 ? [words] : [];
  return spellingsOf(caseless || (letter ?? "")).flatMap((spelling) => [[spelling], [jsonEscaped(spelling)]]);
}

function stringsIn(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(stringsIn);
  if (!isObject(value)) return [String(value)];
  return Object.entries(value).map(([name, inner]) => `${name}: ${stringsIn(inner).join("\n")}`);
}

/**
 * Tools speak JSON. A page shows what is inside it, as `name: value`, and Markdown shows it as it was written, so a
 * phrase may have been copied from either.
 */
function readingsOf(text: string): string[] {
  const inner = /^\s*[[{"]/.test(text) ? unwrapJson(text) : undefined;
  return (inner === undefined ? [text] : [stringsIn(inner).join("\n"), text]).map(withoutTerminalCodes);
}

function findIn(message: MessageEntry, pattern: RegExp): Pick<SearchHit, "excerpt" | "match"> | undefined {
  const parts = message.parts.length > 1 ? message.parts.map((part) => textOf([part])) : [];
  const texts = [
    ...parts,
    textOf(message.parts),
    message.reasoning ?? "",
    ...message.calls.map((call) => call.arguments),
  ];
  for (const text of texts.flatMap(readingsOf)) {
    const found = pattern.exec(text);
    if (!found) continue;
    const [start, end] = [found.index, found.index + found[0].length];
    const flat = (piece: string): string =>
      piece.replace(/\p{Cs}/gu, "").replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ");
    const before = (start > CONTEXT ? "…" : "") + flat(text.slice(Math.max(0, start - CONTEXT), start)).trimStart();
    const after = flat(text.slice(end, end + CONTEXT)).trimEnd() + (end + CONTEXT < text.length ? "…" : "");
    return { excerpt: before + flat(found[0]) + after, match: [before.length, before.length + flat(found[0]).length] };
  }
  return undefined;
}

/** Looks for the phrase in the candidates, which are the places of the rows in which the store found a needle. */
async function* hitsIn(
  reader: StoreReader,
  ids: string[],
  candidates: number[][],
  pattern: RegExp,
): AsyncGenerator<SearchHit> {
  const snapshot = await readSnapshot(reader, ids);
  const title = headingOf(snapshot) ?? null;
  for await (const page of snapshot.transcript(candidates)) {
    for (const entry of page) {
      const found = entry.type === "message" && findIn(entry, pattern);
      if (found)
        yield {
          session_id: snapshot.tip.id,
          title,
          role: entry.role,
          timestamp: entry.time ?? null,
          archived: entry.archived,
          ...found,
        };
    }
  }
}

/** Whether the conversation is a branch, and the phrase may stand in its parent's part. */
async function mayInherit(reader: StoreReader, { root, ids }: Conversation, needles: Needle[]): Promise<boolean> {
  if (root.parentId === undefined && !(await reader.link(keeperIdOf(root.id)))) return false;
  const lenders = await lendersOf(reader, await recordsOf(reader, ids));
  for (const id of lenders.flatMap((lender) => lender.ids))
    if ((await reader.placesContaining(id, needles)).length > 0) return true;
  return false;
}

/**
 * Each live or archived message that holds the phrase, in any letter case: the latest conversations first. With
 * `onUnreadable`, it goes on past damage.
 */
export async function searchMessages(
  source: SessionSource,
  text: string,
  {
    limit = Number.POSITIVE_INFINITY,
    onUnreadable,
    ...filter
  }: ConversationFilter & { limit?: number; onUnreadable?: OnUnreadable } = {},
): Promise<SearchHit[]> {
  const phrase = text.toWellFormed().normalize("NFC");
  if (phrase.trim() === "" || phrase.length > MAX_PHRASE)
    throw new UsageError(`Give a phrase of 1 to ${formatCount(MAX_PHRASE)} characters.`);
  const [pattern, needles] = [patternOf(phrase), needlesOf(phrase)];
  const conversations: Conversation[] = [];
  await source.read(async (reader) => {
    for await (const conversation of matchingConversations(reader, filter, onUnreadable))
      conversations.push(conversation);
  });
  const hits: SearchHit[] = [];
  const search = async (reader: StoreReader, conversation: Conversation): Promise<"on" | "narrowed"> => {
    const { ids, tip } = conversation;
    if (hits.length >= limit) return "on";
    // A deleted session has no rows, and would pass for one without the phrase.
    if (onUnreadable && !(await reader.link(tip.id)))
      throw new UnknownSessionError(`No stored session has the id '${tip.id}'.`);
    const candidates: number[][] = [];
    for (const id of ids) candidates.push(await reader.placesContaining(id, needles));
    if (candidates.every((places) => places.length === 0) && !(await mayInherit(reader, conversation, needles)))
      return "on";
    for await (const hit of hitsIn(reader, ids, candidates, pattern)) if (hits.push(hit) >= limit) break;
    return "narrowed";
  };
  await readEach(source, conversations, async (reader, conversation) => {
    const outcome = await unlessUnreadable(conversation.tip.id, onUnreadable, () => search(reader, conversation));
    // A failure may have come after `narrowTo`, so the next conversation gets a new transaction.
    return outcome ?? "narrowed";
  });
  return hits;
}
