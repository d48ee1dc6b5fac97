/** A host runs live sessions: in this process, or with `dashboard.turn_isolation` in a child. */
import type { LiveSessionOptions, Opening } from "@turnkeep/chat";
import type { Profile } from "@turnkeep/store";
import type { Glance, SessionInfo, Usage } from "../protocol.js";
import type { RouteCommand, RouteName, RouteResult } from "./routes.js";

/** Enough to open a session, or to open it again in a host that has restarted. */
export interface SessionSpec {
  sid: string;
  profile: Profile;
  session_key: string;
  is_stored: boolean;
  options: Omit<LiveSessionOptions, "store">;
  opening?: Omit<Opening, "id">;
}

/** Comes with every reply, since any call may rotate a session or move it to a copy. */
export interface SessionState {
  session_key: string;
  is_stored: boolean;
  session_info: SessionInfo;
  glance: Glance;
  notices: string[];
}

export interface TurnRequest {
  text: string;
  /** Store the prompt and ask for no answer. */
  interrupted: boolean;
}

export interface TurnListener {
  /** The prompt is stored. */
  started(state: SessionState): void;
  delta(text: string): void;
}

export interface TurnEnd extends SessionState {
  status: "complete" | "interrupted" | "error";
  text: string;
  usage: Usage;
  error?: string;
}

export type Controlled<Name extends RouteName> = SessionState & { result: RouteResult<Name> };

/** Its promises reject only with an `RpcError`. */
export interface Host {
  control<Name extends RouteName>(
    spec: SessionSpec,
    route: Name,
    command: RouteCommand<Name>,
  ): Promise<Controlled<Name>>;
  turn(spec: SessionSpec, request: TurnRequest, listener: TurnListener): Promise<TurnEnd>;
  interrupt(sid: string): void;
  shutdown(): Promise<void>;
}
