import type { LogFacts } from "@turnkeep/readers";
import type { HomeEntry, LogEntry } from "./pairs.js";

/**
 * The stored turns at the end that an agent has deleted in an undo, if a later prompt stands in their place. Rows that
 * are gone from the middle, or that nothing has replaced, have merely vanished.
 */
export function replacedTail(home: HomeEntry[], log: LogEntry[], facts: LogFacts): HomeEntry[] {
  const lastPair = log.findLastIndex((theirs) => theirs.home);
  if (!facts.deletesUndone || (facts.isRestarted && lastPair < 0)) return [];
  const tail = home.slice(home.findLastIndex(({ isPaired }) => isPaired) + 1);
  const [first, next] = [tail[0], log[lastPair + 1]];
  return first?.role === "user" && next?.role === "user" && next.time > first.time ? tail : [];
}
