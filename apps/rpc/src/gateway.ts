/** What one server holds: its clients, its open sessions and the files that it has saved. */
import { randomBytes } from "node:crypto";
import { type Profile, readConfig, resolveProfile } from "@turnkeep/store";
import { notFound, RpcError } from "./errors.js";
import { ComputeHost } from "./host/compute-host.js";
import type { Host, SessionSpec } from "./host/host.js";
import { LocalHost } from "./host/local-host.js";
import { type Client, OpenSession } from "./open-session.js";
import { ErrorCode } from "./protocol.js";

const MAX_OPEN_SESSIONS = 1000;

export const newLiveId = (): string => randomBytes(4).toString("hex");

export class Gateway {
  /** The only files that a client may download. */
  readonly savedFiles = new Set<string>();
  readonly #clients = new Set<Client>();
  readonly #sessions = new Map<string, OpenSession>();
  readonly #local = new LocalHost();
  readonly #isolated: ComputeHost;

  constructor(
    private readonly launchProfile: Profile,
    build: string,
  ) {
    this.#isolated = new ComputeHost(launchProfile.home, build);
  }

  connect(client: Client): void {
    this.#clients.add(client);
    client.emit({ type: "gateway.ready", payload: { skin: {}, change_events: true } });
  }

  /** Its sessions stay open, so that it can come back to a running turn. */
  disconnect(client: Client): void {
    this.#clients.delete(client);
    for (const session of this.#sessions.values()) session.clients.delete(client);
  }

  /** A call may outlast its client, which must not keep the session from being closed as abandoned. */
  subscribe(client: Client, session: OpenSession): void {
    if (this.#clients.has(client)) session.clients.add(client);
  }

  announceChange = (): void => {
    for (const client of this.#clients) client.emit({ type: "sessions.changed", payload: {} });
  };

  profile(name: string | null | undefined): Profile {
    return name ? resolveProfile({ home: this.launchProfile.home, profile: name }) : this.launchProfile;
  }

  async hostFor(profile: Profile): Promise<Host> {
    for (const place of new Set([profile, this.launchProfile])) {
      if ((await readConfig(place)).flag("dashboard.turn_isolation", false)) return this.#isolated;
    }
    return this.#local;
  }

  /** The sessions that have opened, in the order in which they were asked for. */
  get ready(): OpenSession[] {
    return [...this.#sessions.values()].filter((session) => session.isReady);
  }

  find(sid: string | null | undefined): OpenSession | undefined {
    return this.#sessions.get(sid ?? "");
  }

  live(sid: string | null | undefined): OpenSession {
    const session = this.find(sid);
    if (!session) throw notFound(ErrorCode.unknownLiveSession);
    return session;
  }

  /** The open session that is writing one of these stored ones. */
  writing(profile: Profile, ids: string[]): OpenSession | undefined {
    return [...this.#sessions.values()].find(
      ({ spec }) => spec.profile.dir === profile.dir && ids.includes(spec.session_key),
    );
  }

  open(spec: Omit<SessionSpec, "sid">, host: Host): OpenSession {
    if (this.#sessions.size >= MAX_OPEN_SESSIONS) {
      const abandoned = [...this.#sessions.values()].find(
        (session) => session.clients.size === 0 && !session.isRunning,
      );
      if (!abandoned)
        throw new RpcError(ErrorCode.failed, `${MAX_OPEN_SESSIONS} sessions are open, which is the limit. Close some.`);
      void this.close(abandoned);
    }
    const session = new OpenSession({ ...spec, sid: newLiveId() }, host, this.announceChange);
    this.#sessions.set(session.spec.sid, session);
    return session;
  }

  async close(session: OpenSession): Promise<void> {
    this.#sessions.delete(session.spec.sid);
    await session.close();
  }

  async idle(): Promise<void> {
    await Promise.all([...this.#sessions.values()].map((session) => session.idle()));
  }

  async shutdown(): Promise<void> {
    await Promise.all([...this.#sessions.values()].map((session) => this.close(session)));
    await Promise.all([this.#local.shutdown(), this.#isolated.shutdown()]);
  }
}
