import { setImmediate as nextTurn } from "node:timers/promises";

/** How long a read may keep a server from its other work. */
const TURN_MS = 8;

/** All reads share it, since thousands of short ones would otherwise never let a signal or a timer in. */
let turnEnds = 0;

/** SQLite is synchronous. This hands its pages on, and lets other work run in between. */
export async function* inTurns<Page>(pages: Iterable<Page> | AsyncIterable<Page>): AsyncGenerator<Page> {
  for await (const page of pages) {
    yield page;
    if (performance.now() < turnEnds) continue;
    await nextTurn();
    turnEnds = performance.now() + TURN_MS;
  }
}
