/** Work on many conversations goes on past one that cannot be read, if its caller has a way to tell the user. */
import { StoreDamagedError, UnknownSessionError } from "./errors.js";

export interface Unreadable {
  id: string;
  reason: string;
}

export type OnUnreadable = (unreadable: Unreadable) => void;

/** Gives undefined if the conversation is damaged or gone. With nobody to tell, that is an error like any other. */
export async function unlessUnreadable<T>(
  id: string,
  onUnreadable: OnUnreadable | undefined,
  read: () => Promise<T>,
): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (!onUnreadable || !(error instanceof StoreDamagedError || error instanceof UnknownSessionError)) throw error;
    const isGone = error instanceof UnknownSessionError;
    onUnreadable({ id, reason: isGone ? "Another program has just deleted it." : error.message });
    return undefined;
  }
}

export const describeUnreadable = ({ id, reason }: Unreadable): string => `Could not read '${id}': ${reason}`;
