/** Imports one staged conversation at a time: plans it without a lock, then writes it in one transaction. */
import { createHash } from "node:crypto";
import {
  assertUnclaimed,
  ConflictError,
  type Conversation,
  cursorOf,
  headingOf,
  offshootKeyOf,
  type RowState,
  readSnapshot,
  type SaveSnapshot,
  type SessionRecord,
  type SessionSource,
  type SessionStore,
  StoreError,
  type StoreReader,
  type TargetReader,
  titleOf,
} from "@turnkeep/core";
import type { Arrival } from "./arrival.js";
import { type Catchup, type Incoming, type Relation, relate } from "./compare.js";
import { relateLog } from "./compare-log.js";
import { type Head, type Neighbours, planHeads, RESET_FIELDS } from "./heads.js";
import { logTitlesOf } from "./log-title.js";
import type { Staged } from "./stage.js";
import { renamed, writeConversationRows } from "./write.js";

export type Outcome = "added" | "updated" | "skipped" | "refused";

export interface ImportedConversation {
  /** The tip's id in the target; null when the whole file was refused. */
  id: string | null;
  title: string | null;
  file: string;
  /** In a restore, which spans profiles. */
  profile?: string;
  outcome: Outcome;
  /** The rows that were written. */
  messages: number;
  /** Why it was skipped or refused, and anything that did not arrive as it was. */
  notes: string[];
  /** The shell command that continues it, if it is added or updated and is no subagent. */
  resume?: string;
}

export interface ImporterOptions {
  dryRun?: boolean;
  /** Where the file and the store differ, keep both. */
  asCopy?: boolean;
}

type Result = Pick<ImportedConversation, "outcome" | "messages" | "notes">;

async function revisionOf(reader: StoreReader, { sessions }: SaveSnapshot): Promise<string> {
  const revisions: string[] = [];
  for (const { id } of sessions) revisions.push((await cursorOf(reader, id)).revision);
  return revisions.join();
}

/** From the rows, so that importing the same file as a copy twice makes one copy. */
async function copySuffix(snapshot: SaveSnapshot): Promise<string> {
  const hash = createHash("sha256");
  for (const index of snapshot.sessions.keys()) {
    for await (const page of snapshot.rows(index)) {
      for (const row of page) hash.update(JSON.stringify([row.role, row.content, row.tool_calls, row.active]));
    }
  }
  return `_copy_${hash.digest("hex").slice(0, 8)}`;
}

function explain(relation: Relation, { notes, sessions }: SaveSnapshot): Result {
  if (!("where" in relation)) {
    // Nothing says which of two titles is the newer, so the home keeps its own.
    const title = relation.kind === "same" && relation.title !== titleOf(sessions) ? relation.title : undefined;
    return {
      outcome: "skipped",
      messages: 0,
      notes: [`The home has it already${title ? `, under the title '${title}'` : ""}.`],
    };
  }
  const verdict =
    relation.kind === "behind"
      ? "The home has all of this file and more"
      : notes.redacted
        ? "The file is redacted, and never replaces what the home has"
        : "The file and the home differ";
  const note = `${verdict}: ${relation.where}. Nothing was changed; --as-copy keeps both.`;
  return { outcome: relation.kind === "behind" ? "skipped" : "refused", messages: 0, notes: [note] };
}

export class Importer {
  /** In a dry run: the sessions that would be in the target by now, and where their rows can be read. */
  readonly #planned = new Map<string, SessionSource>();
  readonly #plannedTitles = new Map<string, string>();

  constructor(
    private readonly target: SessionStore,
    private readonly options: ImporterOptions = {},
    /** A scratch store, in which nothing goes on, has none. */
    private readonly arrival?: Arrival,
  ) {}

  async import(staged: Staged, conversation: Conversation): Promise<ImportedConversation> {
    let snapshot = await readSnapshot(staged.file, conversation.ids);
    const timeless = new Set(conversation.ids.filter((id) => staged.file.hasTimelessRows(id)));
    const isLog = staged.companions !== undefined;
    const describe = (result: Result): ImportedConversation => {
      return { id: snapshot.tip.id, title: headingOf(snapshot) ?? null, file: staged.name, ...result };
    };
    try {
      const facts = staged.facts.get(snapshot.tip.id);
      let plan = await this.#relate({ snapshot, isLog, facts, hasTimelessRows: (id) => timeless.has(id) });
      if (this.options.asCopy && plan.relation.kind !== "new" && plan.relation.kind !== "same") {
        const suffix = await copySuffix(snapshot);
        snapshot = renamed(snapshot, conversation.root, (id) => id + suffix);
        plan = await this.#relate({ snapshot, isLog, hasTimelessRows: () => timeless.size > 0 });
      }
      const { relation, revision } = plan;
      if (relation.kind !== "new" && relation.kind !== "ahead") return describe(explain(relation, snapshot));
      const catchups = relation.kind === "ahead" ? relation.catchups : undefined;
      if (await this.#isPartInTarget(staged, conversation, snapshot)) snapshot = { ...snapshot, inherited: undefined };
      const imported = describe(await this.#apply(staged, snapshot, revision, catchups));
      if (!this.arrival || offshootKeyOf(conversation.root) === "_delegate_from") return imported;
      return { ...imported, resume: this.arrival.resumeCommand(snapshot.tip.id) };
    } catch (error) {
      if (!(error instanceof ConflictError || error instanceof StoreError)) throw error;
      return describe({ outcome: "refused", messages: 0, notes: [error.message] });
    }
  }

  /** Whether the target has a branch's parent as the file needs it, so that the parent's part need not be kept apart. */
  async #isPartInTarget({ file }: Staged, { ids }: Conversation, { inherited, tip }: SaveSnapshot): Promise<boolean> {
    if (!inherited || tip.id !== ids.at(-1)) return false;
    const lent = await this.target.read(async (lender) => (await readSnapshot(file, ids, { lender })).inherited);
    return lent?.size === inherited.size && lent.until === inherited.until;
  }

  async #relate(incoming: Incoming): Promise<{ relation: Relation; revision: string }> {
    const earlier = incoming.snapshot.sessions.map(({ id }) => this.#planned.get(id)).findLast(Boolean);
    const compare = (reader: StoreReader): Promise<Relation> =>
      incoming.isLog ? relateLog(reader, incoming.snapshot, incoming.facts) : relate(reader, incoming);
    const actual = await this.target.read(async (reader) => ({
      revision: await revisionOf(reader, incoming.snapshot),
      relation: await compare(reader),
    }));
    // Only the target knows what was undone in it.
    if (!earlier || actual.relation.kind === "apart") return actual;
    return { ...actual, relation: await earlier.read(compare) };
  }

  #neighbours(reader: StoreReader): Neighbours {
    return {
      session: async (id): Promise<SessionRecord | undefined> =>
        (await reader.session(id)) ?? (this.#planned.has(id) ? { id } : undefined),
      idsTitled: async (title) => {
        const holders = (await reader.idsTitled(title)).filter((id) => !this.#planned.has(id));
        return [...holders, this.#plannedTitles.get(title) ?? []].flat();
      },
    };
  }

  /** All that a dry run and a real one have in common. */
  async #prepare(
    reader: TargetReader,
    { file, facts, companions }: Staged,
    snapshot: SaveSnapshot,
    catchups?: Map<string, Catchup>,
  ): Promise<{ heads: Head[]; notes: string[] }> {
    const states: RowState[] = snapshot.counts.archived > 0 ? ["archived"] : [];
    await reader.assertCanHold(states);
    await assertUnclaimed(
      reader,
      snapshot.sessions.map(({ id }) => id),
    );
    const { tip } = snapshot;
    const logTitles = companions && logTitlesOf(tip, facts.get(tip.id), catchups?.get(tip.id));
    const { heads, notes } = await planHeads(this.#neighbours(reader), snapshot.sessions, logTitles);
    notes.push(...(this.arrival?.settle(heads, snapshot) ?? []));
    for (const table of ["sessions", "messages"] as const) {
      const used = [...file.usedFields[table]].filter(
        (name) => ![...RESET_FIELDS, "active", "system_prompt_hash"].includes(name),
      );
      const lacking = await reader.lacking(table, used);
      if (lacking.length > 0)
        notes.push(`The home has no column for these fields of ${table}, so they are left out: ${lacking.join(", ")}.`);
    }
    if (snapshot.notes.redacted) notes.push("It is redacted, and is marked as such.");
    return { heads, notes };
  }

  async #apply(
    staged: Staged,
    snapshot: SaveSnapshot,
    revision: string,
    catchups?: Map<string, Catchup>,
  ): Promise<Result> {
    const held = [...(catchups?.values() ?? [])].reduce((sum, catchup) => sum + catchup.held, 0);
    const { live, archived, undone } = snapshot.counts;
    const result = {
      outcome: catchups ? "updated" : "added",
      messages: live + archived + (catchups && staged.companions ? undone : 0) - held,
    } as const;
    if (this.options.dryRun) {
      const { heads, notes } = await this.target.read((reader) => this.#prepare(reader, staged, snapshot, catchups));
      for (const { id, fields } of heads) {
        this.#planned.set(id, staged.file);
        if (typeof fields.title === "string") this.#plannedTitles.set(fields.title, id);
      }
      return { ...result, notes };
    }
    return this.target.write(async (writer) => {
      if ((await revisionOf(writer, snapshot)) !== revision) {
        throw new ConflictError("Another program changed this conversation during the import. Run the import again.");
      }
      const { heads, notes } = await this.#prepare(writer, staged, snapshot, catchups);
      // With its undone rows in the home, no older file can bring them back.
      const keepsUndone = !catchups && (await writer.lacking("messages", ["active", "compacted"])).length === 0;
      await writeConversationRows(
        writer,
        keepsUndone ? { ...snapshot, rows: snapshot.storedRows } : snapshot,
        heads,
        catchups,
      );
      return { ...result, notes };
    });
  }
}
