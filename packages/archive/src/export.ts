/** Many conversations at once: one JSONL file, or a folder with a file for each. */
import { basename, join } from "node:path";
import {
  type Cap,
  type ConversationFilter,
  describeUnreadable,
  ExportTooLargeError,
  loadSaveSnapshot,
  localStamp,
  matchingConversations,
  type OnUnreadable,
  RecordLimitError,
  resolveConversation,
  type SessionSource,
  UsageError,
  unlessUnreadable,
} from "@turnkeep/core/internal";
import type { Profile } from "@turnkeep/store";
import { asFolder, Output, type Target } from "./files/output.js";
import type { FileOptions } from "./formats.js";
import {
  capOf,
  type Redacted,
  redactedOf,
  renderingOf,
  reviewConversation,
  type SaveRequest,
  saveFrom,
  type Written,
  withPrepared,
  writeConversation,
} from "./save.js";

export interface ExportRequest extends FileOptions, Pick<SaveRequest, "force" | "onProgress"> {
  /** The default is `session-exports/` in the profile's folder, or with no profile in the working folder. */
  target?: Target;
  /** One conversation, whatever its size. It overrides the filter. */
  sessionId?: string;
  filter?: ConversationFilter;
  dryRun?: boolean;
}

export interface ExportReport extends Redacted {
  exported: Written[];
  /** Conversations that are over the cap or, with `failed`, could not be read or written. The others were exported. */
  refused: { id: string; reason: string; failed?: true }[];
  files: string[];
  /** The page that links to a folder of pages. */
  index?: string;
  /** What concerns the export as a whole. */
  warnings: string[];
}

function chooseIds(
  source: SessionSource,
  { sessionId, filter }: ExportRequest,
  onUnreadable?: OnUnreadable,
): Promise<string[]> {
  return source.read(async (reader) => {
    if (sessionId !== undefined) return [await resolveConversation(reader, sessionId)];
    const found = [];
    for await (const conversation of matchingConversations(reader, filter, onUnreadable)) found.push(conversation);
    // Oldest first, so that a branch or a subagent follows its parent.
    return found.sort((a, b) => a.root.startedAt - b.root.startedAt).map(({ tip }) => tip.id);
  });
}

async function writeIndex(
  { exported, files }: ExportReport,
  { target, force = false }: { target: Target; force?: boolean },
): Promise<string | undefined> {
  const { renderIndex } = await import("@turnkeep/render");
  const pages = exported.map((page, at) => ({
    ...page,
    file: basename(files[at] ?? ""),
    lastMessageAt: page.counts.lastMessageAt,
  }));
  return Output.to(target, force, async (output) => {
    await output.write(renderIndex(pages));
    return output.finish("index.html");
  });
}

/** A profile supplies the cap, the default folder and the secrets that `redact` knows. */
export async function exportFromStore(
  source: SessionSource,
  given: ExportRequest,
  profile?: Profile,
): Promise<ExportReport> {
  const request = await renderingOf(given, profile);
  const { format, sessionId, onProgress } = request;
  const target = request.target ?? asFolder(join(profile?.dir ?? ".", "session-exports"));
  const isOne = sessionId !== undefined;
  if (!isOne && request.turns !== undefined)
    throw new UsageError("--turns is for one conversation. Pick it with --session-id.");
  if (!isOne && !request.review && typeof target !== "string" && (format === "html" || format === "json")) {
    throw new UsageError(
      `Many conversations as ${format} need a folder. Name one, or pick a conversation with --session-id.`,
    );
  }
  const cap: Cap | undefined = isOne ? undefined : await capOf(profile, request);
  const report: ExportReport = {
    exported: [],
    refused: [],
    files: [],
    warnings: [...(request.redaction?.warnings ?? [])],
  };
  const failed = new Set<string>();
  const fail = (id: string, reason: string): void => {
    failed.add(id);
    report.refused.push({ id, reason, failed: true });
  };
  const onUnreadable: OnUnreadable | undefined = isOne ? undefined : (one) => fail(one.id, describeUnreadable(one));
  const ids = await chooseIds(source, request, onUnreadable);

  const forEach = async (write: (id: string) => Promise<Written>): Promise<void> => {
    for (const [done, id] of ids.entries()) {
      if (!isOne) onProgress?.(done, ids.length);
      if (failed.has(id)) continue;
      try {
        const written = await unlessUnreadable(id, onUnreadable, () => write(id));
        if (!written) continue;
        const { title, messages, counts, startedAt } = written;
        const warnings = written.warnings.filter((warning) => !report.warnings.includes(warning));
        report.exported.push({ id: written.id, title, messages, counts, startedAt, warnings });
      } catch (error) {
        if (error instanceof ExportTooLargeError) report.refused.push({ id: error.sessionId, reason: error.message });
        else if (error instanceof RecordLimitError && !isOne) fail(id, error.message);
        else throw error;
      }
    }
  };

  const { redaction } = request;
  // A secret that one conversation shows to be one is masked in all.
  for (const id of redaction && !isOne && (request.review || !request.dryRun) ? ids : []) {
    await unlessUnreadable(id, onUnreadable, () =>
      loadSaveSnapshot(source, { id, subagents: true }, async (snapshot) => redaction?.learn(snapshot)),
    );
  }

  if (request.review) await forEach((id) => reviewConversation(source, { id, cap }, request));
  else if (request.dryRun) {
    const plain = { ...request, redaction: undefined };
    await forEach((id) => withPrepared(source, { id, cap }, plain, async (_, written) => written));
  } else if (!isOne && (format === "jsonl" || typeof target !== "string")) {
    await Output.to(target, request.force ?? false, async (output) => {
      await forEach((id) => writeConversation(source, { id, cap }, request, output));
      // An empty file must not take the place of an earlier export.
      if (failed.size > 0 && report.exported.length === 0) return;
      const file = await output.finish(`sessions_${localStamp()}.${format}`);
      if (file) report.files.push(file);
    });
  } else {
    const options = { ...request, target: isOne ? target : asFolder(String(target)) };
    await forEach(async (id) => {
      const saved = await saveFrom(source, { id, cap, onProgress: isOne ? onProgress : undefined }, options);
      if (saved.file) report.files.push(saved.file);
      return saved;
    });
    if (!isOne && format === "html" && report.files.length > 0) report.index = await writeIndex(report, options);
  }
  return request.dryRun && !request.review ? report : { ...report, ...redactedOf(request) };
}
