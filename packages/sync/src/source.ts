/** Where conversations come from: a saved file, an agent's log, or another store. */
import {
  type Conversation,
  matchingConversations,
  readSnapshot,
  type SaveSnapshot,
  type SessionLink,
  type StoreReader,
} from "@turnkeep/core/internal";
import type { LogFacts } from "@turnkeep/readers";

export interface Source {
  /** What to call it in a report. */
  name: string;
  /** It must stay readable until the plan has been applied. */
  reader: StoreReader;
  /**
   * An agent owns the conversations in its own files, and their current state wins. A saved file owns nothing: it is
   * one moment of a conversation, which may lie before what the target has.
   */
  owns: boolean;
  /** In the order in which to copy them. The default is all that the reader has, oldest first. */
  conversations?: Conversation[];
  /** The fields that have a value anywhere, so that a report can name those that the target has no place for. */
  usedFields?: Record<"sessions" | "messages", Iterable<string>>;
  /** Whether a session has made-up times, which say nothing about which rows are the same. */
  hasTimelessRows?(id: string): boolean;
  /** What a log knows of a session that its rows do not show. */
  factsOf?(id: string): LogFacts | undefined;
}

/** One conversation of a source. */
export interface Offer {
  source: Source;
  /** Its stored sessions, oldest first. */
  ids: string[];
  root: SessionLink;
  /** Stands in for the source's own snapshot of it. */
  snapshot?: SaveSnapshot;
}

export async function offersOf(source: Source): Promise<Offer[]> {
  const newestFirst: Conversation[] = [];
  if (!source.conversations) for await (const found of matchingConversations(source.reader)) newestFirst.push(found);
  return (source.conversations ?? newestFirst.reverse()).map(({ ids, root }) => ({ source, ids, root }));
}

export async function snapshotOf({ source, ids, snapshot }: Offer): Promise<SaveSnapshot> {
  return snapshot ?? readSnapshot(source.reader, ids);
}
