/** The title of an imported log follows the agent's, until the user gives it another in the target. */
import { asText, isTitleOrNumbered, type JsonObject, LOG_TITLE_FIELD } from "@turnkeep/core/internal";
import type { LogFacts } from "@turnkeep/readers";
import type { Catchup } from "../relation.js";

export interface LogTitles {
  current: string | undefined;
  /** All that the agent's files mention, also those that it has replaced and those of rewound turns. */
  known: string[];
  /** Whether this import takes back turns, of which the stored title may speak. */
  takesBack: boolean;
}

export const logTitlesOf = (session: JsonObject, facts?: LogFacts, catchup?: Catchup): LogTitles => ({
  current: asText(session.title),
  known: facts?.titles ?? [],
  takesBack: Boolean(catchup?.states.undone.length),
});

export interface TitleChoice {
  title: string | undefined;
  isUsers: boolean;
}

export function chooseTitle({ current, known, takesBack }: LogTitles, stored: JsonObject = {}): TitleChoice {
  const [title, imported] = [asText(stored.title), stored[LOG_TITLE_FIELD]];
  if (!title) return { title: current, isUsers: false };
  if (current && isTitleOrNumbered(title, current)) return { title, isUsers: false };
  const isKnown = known.some((other) => isTitleOrNumbered(title, other));
  // A conversation that came through a snapshot, or from version 0.1, has no note of its imported title.
  if (imported ? title !== imported : !isKnown) return { title, isUsers: true };
  // A title that has merely vanished, with the file that held it, stays.
  return { title: current ?? (isKnown || takesBack ? undefined : title), isUsers: false };
}
