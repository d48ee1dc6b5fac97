import { LiveSession } from "@turnkeep/chat";
import { resolveConversation } from "@turnkeep/core";
import { toRpcError } from "../errors.js";
import { storeOf } from "../stores.js";
import { glanceOf, infoOf, wireUsage } from "../wire.js";
import type { Controlled, Host, SessionSpec, SessionState, TurnEnd, TurnListener, TurnRequest } from "./host.js";
import { activityOfRoute, ROUTES, type RouteCommand, type RouteName, type RouteResult } from "./routes.js";

interface Slot {
  session: Promise<LiveSession>;
  /** Calls start in the order in which they came. This resolves when the next may. */
  ready: Promise<unknown>;
  isInterrupted: boolean;
}

async function open({ profile, options, opening, session_key: id, is_stored }: SessionSpec): Promise<LiveSession> {
  const session = new LiveSession(
    profile,
    { ...options, store: storeOf(profile) },
    { ...opening, id: is_stored ? undefined : id },
  );
  if (is_stored) await session.resume(await session.store.read((reader) => resolveConversation(reader, id)));
  return session;
}

async function stateOf(session: LiveSession): Promise<SessionState> {
  const info = await infoOf(session);
  return {
    session_key: session.id,
    is_stored: session.isStored,
    session_info: info,
    glance: glanceOf(session),
    notices: session.takeNotices(),
  };
}

export class LocalHost implements Host {
  readonly #slots = new Map<string, Slot>();

  #slotOf(spec: SessionSpec): Slot {
    const known = this.#slots.get(spec.sid);
    if (known) return known;
    const slot = { session: open(spec), ready: Promise.resolve(), isInterrupted: false };
    this.#slots.set(spec.sid, slot);
    slot.session.catch(() => this.#slots.delete(spec.sid));
    return slot;
  }

  async control<Name extends RouteName>(
    spec: SessionSpec,
    route: Name,
    command: RouteCommand<Name>,
  ): Promise<Controlled<Name>> {
    const slot = this.#slotOf(spec);
    const activity = activityOfRoute(route, command);
    const handler = ROUTES[route] as (session: LiveSession, command: RouteCommand<Name>) => Promise<RouteResult<Name>>;
    const work = slot.ready.then(async () => handler(await slot.session, command));
    // A save may be long, and changes nothing.
    if (activity !== "save") slot.ready = work.catch(() => {});
    try {
      const result = await work;
      return { result, ...(await stateOf(await slot.session)) };
    } catch (error) {
      throw toRpcError(error, activity);
    } finally {
      if (route === "session.close" || "stored" in command) this.#slots.delete(spec.sid);
    }
  }

  async turn(spec: SessionSpec, { text, interrupted }: TurnRequest, listener: TurnListener): Promise<TurnEnd> {
    const slot = this.#slotOf(spec);
    slot.isInterrupted = interrupted;
    const earlier = slot.ready;
    let letNextIn = (): void => {};
    slot.ready = new Promise<void>((resolve) => {
      letNextIn = resolve;
    });
    try {
      await earlier;
      const session = await slot.session;
      const onStored = async (): Promise<void> => {
        listener.started(await stateOf(session));
        letNextIn();
        // An interrupt may have come before the turn was under way.
        if (slot.isInterrupted) session.interrupt();
      };
      const answer = await session.prompt(text, { onStored, onDelta: listener.delta });
      return {
        status: answer.status,
        text: answer.text,
        usage: wireUsage(answer.usage),
        error: answer.error?.message,
        ...(await stateOf(session)),
      };
    } catch (error) {
      throw toRpcError(error);
    } finally {
      letNextIn();
    }
  }

  interrupt(sid: string): void {
    const slot = this.#slots.get(sid);
    if (!slot) return;
    slot.isInterrupted = true;
    slot.session.then(
      (session) => session.interrupt(),
      () => {},
    );
  }

  async shutdown(): Promise<void> {
    await Promise.allSettled(
      [...this.#slots.values()].map(async ({ session }) => (await session).close("tui_shutdown")),
    );
  }
}
