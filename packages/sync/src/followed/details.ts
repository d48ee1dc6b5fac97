/** An agent fills in some fields of a row later, and a later reader finds more. Neither takes any away. */
import { isDeepStrictEqual } from "node:util";
import { detailsOf, isObject, type JsonObject, type Row } from "@turnkeep/core/internal";
import type { Sides } from "../owned/catchup.js";
import { eachRow, type Pages } from "../owned/pairs.js";

function united(stored: JsonObject, offered: JsonObject, offerWins: boolean): JsonObject {
  const fields = Object.entries(offered).map(([name, value]) => {
    const own = stored[name];
    if (isObject(own) && isObject(value)) return [name, united(own, value, offerWins)];
    return [name, offerWins || (own ?? null) === null ? value : own];
  });
  return { ...stored, ...Object.fromEntries(fields) };
}

/** Adds to `completed` each stored row of which the source has more. Where both have a value, `offerWins` decides. */
export async function completeDetails(
  { log }: Sides,
  [homePages, logPages]: [Pages, Pages],
  completed: Map<number, Row>,
  offerWins: boolean,
): Promise<void> {
  const differs = (place: number): boolean => {
    const { home, details } = log[place] ?? {};
    return home !== undefined && home.details !== details && !completed.has(home.rowId);
  };
  if (!log.some(({ place }) => differs(place))) return;
  const offered = new Map<number | undefined, JsonObject>();
  await eachRow(logPages, (row, place) => differs(place) && offered.set(log[place]?.home?.place, detailsOf(row)));
  await eachRow(homePages, (row, place) => {
    const fuller = offered.has(place) && united(row, offered.get(place) ?? {}, offerWins);
    if (fuller && !isDeepStrictEqual(fuller, row)) completed.set(Number(row.id), fuller);
  });
}
