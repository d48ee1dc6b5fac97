/** What the paired rows of one session say of a source that is not the only one to have changed it. */
import type { Sides } from "../owned/catchup.js";
import type { Sighting } from "../source.js";

export interface Signs {
  /** The target has something that the source never had. */
  isBehind: boolean;
  /** It shows a state from before an undo, and lacks what followed. Even its own files can be put back so. */
  isOlder: boolean;
  /** The source has done something that the target does not know of. With `isBehind`, the two have parted. */
  hasMoved: boolean;
}

export function signsOf({ home, log }: Sides, sighting: Sighting | undefined): Signs {
  const lastPair = log.findLastIndex((theirs) => theirs.home);
  const goesOn = log.slice(lastPair + 1).some(({ state }) => state !== "undone");
  const further = home.slice(home.findLastIndex(({ isPaired }) => isPaired) + 1);
  const undone = log.filter(({ state }) => state === "undone").length;

  // A source that has the rows which followed an undo has seen it, so its taking the turn up again is no old news.
  const last = log.findLast(({ home: ours, state }) => ours && (ours.state !== "undone" || state !== "undone"));
  const missesUndo = last?.home?.state === "undone";
  const endsEarly = further.some(({ state, mistaken }) => state !== "undone" && !mistaken);
  const hasRedone = missesUndo && !endsEarly && undone < (sighting?.undone ?? 0);
  const takesBack = log.some(({ home: ours, state }) => state === "undone" && ours && ours.state !== "undone");
  const missesRedo = takesBack && !goesOn && undone === sighting?.undone;
  return {
    isBehind: missesUndo || missesRedo || endsEarly || log.some(({ reading }) => reading === "unfinished"),
    isOlder: missesUndo && endsEarly,
    hasMoved: goesOn || hasRedone || (takesBack && !missesRedo),
  };
}
