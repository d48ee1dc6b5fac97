import {
  BYTES_TAG,
  type FieldTable,
  type FieldType,
  MESSAGE_FIELDS,
  ODD_TAG,
  SESSION_FIELDS,
  USAGE_FIELDS,
} from "./hermes/fields.js";
import type { JsonObject } from "./json.js";
import { FORMAT_VERSION } from "./snapshot-json.js";
import { UNDO_MARKS_FIELD } from "./undo-marks.js";
import { USAGE_FIELD } from "./usage.js";

const ref = (name: string): JsonObject => ({ $ref: `#/$defs/${name}` });
const orOdd = (type: string): JsonObject => ({ anyOf: [{ type }, { type: "null" }, ref("odd")] });

const TYPES: Record<FieldType, JsonObject> = {
  text: orOdd("string"),
  integer: orOdd("number"),
  real: orOdd("number"),
  flag: orOdd("number"),
  json: { description: "A list or an object; text if what was stored is neither." },
  content: { description: "Text, null, a list of parts or an object." },
};

function properties(fields: FieldTable): JsonObject {
  return Object.fromEntries([...fields].map(([name, type]) => [name, ref(type)]));
}

/** The JSON Schema of a canonical snapshot, which also fits each line of a JSONL export. */
export function snapshotSchema(): JsonObject {
  const flag = { enum: [0, 1] };
  const tagged = (tag: string): JsonObject => ({ required: [tag], properties: { [tag]: { type: "string" } } });
  return {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    title: "turnkeep snapshot",
    type: "object",
    ...ref("session"),
    required: ["turnkeep"],
    properties: {
      turnkeep: {
        type: "object",
        required: ["version"],
        properties: {
          version: { type: "integer", minimum: 1, maximum: FORMAT_VERSION },
          redacted: { const: true },
          from_memory: { const: true },
          warning: { type: "string" },
        },
      },
      ancestors: { description: "The rotated parents, oldest first.", type: "array", items: ref("session") },
    },
    $defs: {
      session: {
        type: "object",
        required: ["id", "messages"],
        properties: {
          ...properties(SESSION_FIELDS),
          id: { type: "string" },
          [USAGE_FIELD]: { type: "array", items: ref("usage") },
          [UNDO_MARKS_FIELD]: { type: "array", items: ref("mark") },
          inherited: ref("inherited"),
          messages: { type: "array", items: ref("message") },
        },
      },
      mark: {
        description:
          "An undone message: the one at `ordinal`, from 0, among those of its session with this role and time.",
        type: "object",
        required: ["role", "timestamp", "ordinal"],
        properties: {
          role: { type: "string" },
          timestamp: { type: "number" },
          ordinal: { type: "integer", minimum: 0 },
        },
      },
      inherited: {
        description: "For a branch: its parent's messages up to the branch point, each once.",
        type: "object",
        required: ["until", "messages"],
        properties: {
          from: { type: "string" },
          until: { type: "number" },
          messages: {
            type: "array",
            items: { type: "object", required: ["role"], properties: properties(MESSAGE_FIELDS) },
          },
        },
      },
      usage: {
        description: "What one model was paid for. A field that is empty or 0 is left out.",
        type: "object",
        required: ["model"],
        properties: properties(USAGE_FIELDS),
      },
      message: {
        type: "object",
        required: ["role", "active", "compacted"],
        properties: { ...properties(MESSAGE_FIELDS), active: flag, compacted: flag },
        not: { description: "An undone row.", properties: { active: { const: 0 }, compacted: { const: 0 } } },
      },
      odd: {
        description: "A stored value that does not fit its column.",
        type: "object",
        oneOf: [tagged(BYTES_TAG), tagged(ODD_TAG)],
      },
      ...TYPES,
    },
  };
}
