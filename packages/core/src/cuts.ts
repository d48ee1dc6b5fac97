/** Where a compaction may cut a context. Providers refuse a call without its result, and a result without its call. */
import { answeredIdsOf, isResult } from "./blocks.js";
import { toolCallsOf } from "./content.js";
import type { Row } from "./rows.js";

/** The places before which a cut parts no call from its result, in order. The context's length stands for its end. */
function safeCuts(context: Row[]): number[] {
  // Some providers give every call the same id, so a result answers the latest call that has its id.
  const open = new Map<string | undefined, number>();
  const lastResultOf = new Map<number, number>();
  for (const [at, row] of context.entries()) {
    for (const { id } of toolCallsOf(row)) open.set(id, at);
    for (const id of answeredIdsOf(row)) {
      lastResultOf.set(open.get(id) ?? at, at);
      open.delete(id);
    }
  }
  // The calls at the very end may still get their results.
  const last = context.findLastIndex((row) => !isResult(row));
  if ([...open].some(([id, at]) => id !== undefined && at === last)) lastResultOf.set(last, context.length);

  const cuts = [0];
  let reach = 0;
  for (let at = 1; at <= context.length; at++) {
    reach = Math.max(reach, lastResultOf.get(at - 1) ?? 0);
    if (at > reach && !isResult(context[at] ?? {})) cuts.push(at);
  }
  return cuts;
}

/** The first `head` and last `tail` rows, each grown to hold whole calls. The head has the opening system messages. */
export function keptEnds(context: Row[], head: number, tail: number): { head: Row[]; tail: Row[] } {
  const cuts = safeCuts(context);
  const opening = context.findIndex((row) => row.role !== "system");
  const wanted = Math.max(head, opening < 0 ? context.length : opening);
  const end = cuts.find((at) => at >= wanted) ?? cuts.at(-1) ?? 0;
  const start = cuts.findLast((at) => at <= context.length - tail) ?? 0;
  return { head: context.slice(0, end), tail: context.slice(Math.max(end, start)) };
}
