/** The address of each view. An id or a phrase can hold any character, so none stands in a path. */

/** A browser sends a cookie to every port of a host, but only to the paths below the cookie's own. */
export const BASE = "/turnkeep/";

/** Only the server itself asks for this, since it lies outside `BASE`. */
export const OVERVIEW_PATH = "/overview";

export type Query = Record<string, string | number | undefined>;

export function addressOf(view: string, query: Query = {}, anchor = ""): string {
  const given = Object.entries(query).flatMap(([name, value]): [string, string][] =>
    value === undefined || value === "" ? [] : [[name, String(value)]],
  );
  return `${BASE}${view}${given.length > 0 ? `?${new URLSearchParams(given)}` : ""}${anchor && `#${anchor}`}`;
}

/** The address of a message, with a phrase to mark in it. In an address, parts count from 1. */
export const messageAddress = (id: string, { part, anchor }: { part: number; anchor: string }, mark?: string): string =>
  addressOf("show", { id, part: part > 0 ? part + 1 : undefined, mark }, anchor);
