import { orEmpty } from "@turnkeep/core";
import { openStore, type Profile, Staging, type StoreOptions } from "@turnkeep/store";
import { decryptionWith } from "../files/age.js";
import { Arrival } from "./arrival.js";
import { type ImportedConversation, Importer, type ImporterOptions, type Outcome } from "./importer.js";
import { type Source, stageAll } from "./stage.js";

export interface ImportRequest extends ImporterOptions, StoreOptions {
  sources: Source[];
  /** Files of age keys. */
  identity?: string[];
  /** Is shown the plan first, if that would write anything, and throws to stop it. */
  confirm?: (plan: ImportReport) => Promise<void>;
  onProgress?: (done: number, total: number) => void;
}

export interface ImportReport extends Record<Outcome, number> {
  dryRun: boolean;
  conversations: ImportedConversation[];
  /** Files in a folder that are no conversations. */
  ignored: string[];
  warnings: string[];
}

/** A link can be made only to a session that is there, and a parent may stand in any file. */
export function parentsFirst<Item>(
  items: Item[],
  linksOf: (item: Item) => { ids: string[]; parentId?: string | null },
): Item[] {
  const holders = new Map(items.flatMap((item) => linksOf(item).ids.map((id) => [id, item] as const)));
  const ordered = new Set<Item>();
  for (const item of items) {
    const line = new Set<Item>();
    for (let next: Item | undefined = item; next && !ordered.has(next) && !line.has(next); ) {
      line.add(next);
      next = holders.get(linksOf(next).parentId ?? "");
    }
    for (const member of [...line].reverse()) ordered.add(member);
  }
  return [...ordered];
}

export function reportOf(conversations: ImportedConversation[], { dryRun = false }: ImporterOptions): ImportReport {
  const count = (outcome: Outcome): number => conversations.filter((entry) => entry.outcome === outcome).length;
  const counts = {
    added: count("added"),
    updated: count("updated"),
    skipped: count("skipped"),
    refused: count("refused"),
  };
  return { dryRun, ...counts, conversations, ignored: [], warnings: [] };
}

export function refusedFile(file: string, reason: string): ImportedConversation {
  return { id: null, title: null, file, outcome: "refused", messages: 0, notes: [reason] };
}

/** Gives `use` an importer into a profile. Its home is made only when there is something to write. */
export async function withImporter<T>(
  profile: Profile,
  options: ImporterOptions & StoreOptions,
  use: (importer: Importer) => Promise<T>,
): Promise<T> {
  return use(new Importer(orEmpty(openStore(profile, options)), options, await Arrival.at(profile)));
}

/** Imports files, folders and streams. Each conversation lands whole or not at all. */
export function importSessions(profile: Profile, request: ImportRequest): Promise<ImportReport> {
  return Staging.use(async (staging) => {
    const { staged, unreadable } = await stageAll(staging, request.sources, await decryptionWith(request.identity));
    const items = parentsFirst(
      staged.flatMap((file) => file.conversations.map((conversation) => ({ file, conversation }))),
      ({ conversation }) => ({ ids: conversation.ids, parentId: conversation.root.parentId }),
    );
    const run = (options: ImportRequest): Promise<ImportReport> =>
      withImporter(profile, options, async (importer) => {
        const conversations = unreadable.flatMap(({ name, reason, ignored }) =>
          ignored ? [] : [refusedFile(name, reason)],
        );
        for (const [done, { file, conversation }] of items.entries()) {
          options.onProgress?.(done, items.length);
          conversations.push(await importer.import(file, conversation));
        }
        return {
          ...reportOf(conversations, options),
          ignored: unreadable.flatMap(({ name, ignored }) => (ignored ? [name] : [])),
          warnings: staged.flatMap(({ warnings }) => warnings),
        };
      });
    const plan = request.confirm && (await run({ ...request, dryRun: true }));
    if (plan && plan.added + plan.updated > 0) await request.confirm?.(plan);
    return run(request);
  });
}
