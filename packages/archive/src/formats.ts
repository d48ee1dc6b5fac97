/** A snapshot as the text of a file. */
import {
  type Chunk,
  isoTime,
  type SaveFormat,
  type SaveOptions,
  type SaveSnapshot,
  snapshotJson,
  snapshotJsonLines,
  textOf,
  UsageError,
} from "@turnkeep/core";

export type FileFormat = SaveFormat | "jsonl";

export interface FileOptions extends Omit<SaveOptions, "format"> {
  format: FileFormat;
}

/** An option that would have no effect is refused, since the user would publish what they meant to leave out. */
export function checkOptions({ format, tools, reasoning, only }: FileOptions): void {
  if (format.startsWith("json") && (tools === false || reasoning === false)) {
    throw new UsageError("--no-tools and --no-reasoning apply to md and html. A JSON snapshot is always whole.");
  }
  if (format === "json" && only)
    throw new UsageError("--only applies to jsonl, md and html. A JSON snapshot is always whole.");
}

async function* promptLines(snapshot: SaveSnapshot): AsyncGenerator<string> {
  let index = 0;
  for await (const page of snapshot.transcript()) {
    let lines = "";
    for (const entry of page) {
      if (entry.type !== "message" || entry.role !== "user") continue;
      const place = { session_id: snapshot.tip.id, index: ++index, created_at: isoTime(entry.time) ?? null };
      lines += `${JSON.stringify({ ...place, role: "user", text: textOf(entry.parts) })}\n`;
    }
    yield lines;
  }
}

export async function* renderSnapshot(snapshot: SaveSnapshot, options: FileOptions): AsyncGenerator<Chunk> {
  if (options.format === "json") return yield* snapshotJson(snapshot);
  if (options.format === "jsonl") return yield* options.only ? promptLines(snapshot) : snapshotJsonLines(snapshot);
  const { renderHtml, renderMarkdown } = await import("@turnkeep/render");
  yield* options.format === "md" ? renderMarkdown(snapshot, options) : renderHtml(snapshot, options);
}
