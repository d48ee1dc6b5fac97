import { asText, isObject, type Json } from "@turnkeep/core/internal";

/** Where a conversation was found. One that is on several machines has several. */
export type Origin = { machine: string; profile?: string };

/** The origins among these values, each once, in their order. */
export function originsIn(values: Json[]): Origin[] {
  const origins = values.filter(isObject).flatMap((value) => {
    const machine = asText(value.machine);
    return machine ? [{ machine, ...(asText(value.profile) && { profile: String(value.profile) }) }] : [];
  });
  return [...new Map(origins.map((origin) => [JSON.stringify(origin), origin])).values()];
}
