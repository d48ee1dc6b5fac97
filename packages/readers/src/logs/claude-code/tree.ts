/** A Claude Code log is a tree of records. Its shape alone says what was rewound, cleared or compacted. */
import { asText, type JsonObject, type RowState } from "@turnkeep/core";
import { objectOf } from "../rows.js";
import { userRows } from "./user-text.js";

interface Node {
  line: number;
  parent: Node | undefined;
  root: Node | undefined;
  /** A `user` or `assistant` record, and whether the user saw it. */
  speech: "none" | "meta" | "prompt" | "other";
  /** For a compaction: the first and last records that it left in the context. */
  boundary?: { head?: string; tail?: string };
}

export const isLinked = (record: JsonObject): boolean => "uuid" in record || "message" in record;

function speechOf(record: JsonObject): Node["speech"] {
  if (record.type !== "user" && record.type !== "assistant") return "none";
  if (record.isMeta) return "meta";
  const [row] = record.type === "user" && !record.isCompactSummary ? userRows(record) : [];
  return row?.role === "user" && !row.display_kind ? "prompt" : "other";
}

export class Tree {
  readonly #nodes: Node[] = [];
  readonly #byUuid = new Map<string, Node>();

  get isEmpty(): boolean {
    return this.#nodes.length === 0;
  }

  lineOf(uuid: string): number | undefined {
    return this.#byUuid.get(uuid)?.line;
  }

  /** Hidden records are links too, so add them all. False for a replay of an earlier one. */
  add(line: number, record: JsonObject): boolean {
    const uuid = asText(record.uuid);
    if (uuid && this.#byUuid.has(uuid)) return false;
    const named = asText(record.parentUuid) ?? asText(record.logicalParentUuid);
    // Linking only backwards also rules out cycles.
    const parent =
      named || !("parentUuid" in record) ? (this.#byUuid.get(named ?? "") ?? this.#nodes.at(-1)) : undefined;
    const node: Node = { line, parent, root: parent?.root, speech: speechOf(record) };
    node.root ??= node;
    if (record.subtype === "compact_boundary") {
      const { headUuid, tailUuid } = objectOf(objectOf(record.compactMetadata).preservedSegment);
      node.boundary = { head: asText(headUuid), tail: asText(tailUuid) };
    }
    this.#nodes.push(node);
    if (uuid) this.#byUuid.set(uuid, node);
    return true;
  }

  /**
   * A rewind leaves no marker, only a fork, and parallel tools, hooks and shell commands fork too. It is one where a
   * prompt lies off the main path and the path itself goes on with another prompt.
   */
  #rewound(): Set<Node> {
    const leaves = new Map(this.#nodes.filter(({ speech }) => speech !== "none").map((node) => [node.root, node]));
    /** For each node on a main path, and then for those off it by where they left: whether a prompt comes next. */
    const promptFollows = new Map<Node | undefined, boolean>();
    for (const leaf of leaves.values()) {
      for (let [node, isNext]: [Node | undefined, boolean] = [leaf, false]; node; node = node.parent) {
        promptFollows.set(node, isNext);
        if (node.speech === "prompt" || node.speech === "other") isNext = node.speech === "prompt";
      }
    }
    const rewound = new Set<Node>();
    for (const node of this.#nodes) {
      if (promptFollows.has(node)) continue;
      promptFollows.set(node, promptFollows.get(node.parent) ?? false);
      if ((node.parent && rewound.has(node.parent)) || (node.speech === "prompt" && promptFollows.get(node)))
        rewound.add(node);
    }
    return rewound;
  }

  /** Line → state. */
  states(): Map<number, RowState> {
    const rewound = this.#rewound();
    const current = this.#nodes.findLast(({ speech }) => speech !== "none")?.root;
    const compaction = this.#nodes.findLast((node) => node.boundary && !rewound.has(node));
    const [from = 0, to = -1] = [compaction?.boundary?.head, compaction?.boundary?.tail].map(
      (uuid) => this.#byUuid.get(uuid ?? "")?.line,
    );
    const stateOf = (node: Node): RowState => {
      if (rewound.has(node)) return "undone";
      if (from > 0 && node.line >= from && node.line <= to) return "live";
      // Another root means that the context was cleared.
      return node.root !== current || node.line < (compaction?.line ?? 0) ? "archived" : "live";
    };
    return new Map(this.#nodes.map((node) => [node.line, stateOf(node)]));
  }
}
