import { isObject, type Json, type JsonObject, parseJson } from "@turnkeep/core";

const MAX_DEPTH = 32;

/** Parsing rounds long numbers, and a transcript must not show other digits than the tool gave. */
function survivesParsing(value: Json | undefined, depth: number): boolean {
  if (typeof value === "number") return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  if (typeof value !== "object" || value === null) return true;
  return depth < MAX_DEPTH && Object.values(value).every((inner) => survivesParsing(inner, depth + 1));
}

/** Most tools take and return a JSON object. This gives its fields, or undefined if the text is best shown as it is. */
export function jsonFields(text: string): JsonObject | undefined {
  const value = text.startsWith("{") ? parseJson(text) : undefined;
  return isObject(value) && survivesParsing(value, 0) ? value : undefined;
}
