/** The server's side of a compute host. A child that dies fails its open calls, and the next one opens their sessions again. */
import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { RpcError } from "../errors.js";
import { ErrorCode } from "../protocol.js";
import { type ChildFrame, framesOf, HEARTBEAT_MS, type ParentFrame, sendFrame } from "./frames.js";
import type { Controlled, Host, SessionSpec, TurnEnd, TurnListener, TurnRequest } from "./host.js";
import { activityOfRoute, type RouteCommand, type RouteName } from "./routes.js";

const HELLO_MS = 10_000;
const MAX_RESTARTS = 3;
const RESTART_WINDOW_MS = 5 * 60_000;

interface Child {
  process: ChildProcessByStdio<Writable, Readable, null>;
  ended: Promise<void>;
}

/** Gets each frame of one request, and undefined if the child dies first. */
type Waiter = (frame: ChildFrame | undefined) => void;

class HostDown extends RpcError {}

export class ComputeHost implements Host {
  #child: Child | undefined;
  #deaths: number[] = [];
  #isStopping = false;
  #requests = 0;
  readonly #waiters = new Map<string, Waiter>();

  constructor(
    private readonly home: string,
    private readonly build: string,
  ) {}

  #start(): Child | undefined {
    this.#deaths = this.#deaths.filter((time) => performance.now() - time < RESTART_WINDOW_MS);
    if (this.#isStopping || this.#deaths.length > MAX_RESTARTS) return undefined;
    const args = [process.argv[1] ?? "", "--compute-host", "--home", this.home];
    const child = spawn(process.execPath, args, { stdio: ["pipe", "pipe", "inherit"] });
    // Both end the child's output, which is where its death is dealt with.
    child.on("error", () => child.stdout.destroy());
    child.stdin.on("error", () => {});
    return { process: child, ended: this.#listen(child) };
  }

  async #listen(child: Child["process"]): Promise<void> {
    const kill = (): boolean => child.kill("SIGKILL");
    let watchdog = setTimeout(kill, HELLO_MS);
    try {
      for await (const frame of framesOf<ChildFrame>(child.stdout)) {
        clearTimeout(watchdog);
        watchdog = setTimeout(kill, 4 * HEARTBEAT_MS);
        // The program was updated on disk while this server ran.
        if (frame?.type === "hello" && (frame.build_sha !== this.build || frame.hermes_home !== this.home)) kill();
        if (frame && "request_id" in frame) this.#waiters.get(frame.request_id)?.(frame);
      }
    } catch {
      kill();
    }
    clearTimeout(watchdog);
    this.#deaths.push(performance.now());
    const orphans = [...this.#waiters.values()];
    this.#child = this.#start();
    for (const waiter of orphans) waiter(undefined);
  }

  /** `downCode` is the code of the failure if the child is gone. */
  #request<Reply>(frame: (id: string) => ParentFrame, downCode: number, listener?: TurnListener): Promise<Reply> {
    this.#child ??= this.#start();
    const child = this.#child;
    const id = String(++this.#requests);
    return new Promise<Reply>((resolve, reject) => {
      if (!child)
        throw new RpcError(
          downCode,
          "The compute host keeps stopping. Try again in five minutes, or restart the server.",
        );
      this.#waiters.set(id, (reply) => {
        if (reply?.type === "turn.started") return listener?.started(reply);
        if (reply?.type === "turn.delta") return listener?.delta(reply.text);
        this.#waiters.delete(id);
        if (!reply)
          reject(
            new HostDown(
              downCode,
              "The compute host stopped before it had finished. Stored turns are safe; try again.",
            ),
          );
        else if ("code" in reply) reject(new RpcError(reply.code, reply.message));
        else resolve(reply as Reply);
      });
      sendFrame(child.process.stdin, frame(id));
    });
  }

  control<Name extends RouteName>(
    spec: SessionSpec,
    route_name: Name,
    command: RouteCommand<Name>,
  ): Promise<Controlled<Name>> {
    const downCode = activityOfRoute(route_name, command) === "save" ? ErrorCode.saveFailed : ErrorCode.hostUnreachable;
    return this.#request((request_id) => ({ type: "control", request_id, route_name, command, ...spec }), downCode);
  }

  async turn(spec: SessionSpec, request: TurnRequest, listener: TurnListener): Promise<TurnEnd> {
    let isStored = false;
    const started: TurnListener["started"] = (state) => {
      isStored = true;
      listener.started(state);
    };
    const attempt = (): Promise<TurnEnd> =>
      this.#request(
        (request_id) => ({ type: "turn.start", request_id, ...spec, ...request }),
        ErrorCode.hostUnreachable,
        { ...listener, started },
      );
    try {
      return await attempt();
    } catch (error) {
      // Until it is stored, the prompt exists only here.
      if (error instanceof HostDown && !isStored) return attempt();
      throw error;
    }
  }

  interrupt(sid: string): void {
    if (this.#child)
      sendFrame(this.#child.process.stdin, { type: "interrupt", request_id: String(++this.#requests), sid });
  }

  async shutdown(): Promise<void> {
    this.#isStopping = true;
    if (!this.#child) return;
    sendFrame(this.#child.process.stdin, { type: "shutdown", request_id: String(++this.#requests) });
    await this.#child.ended;
  }
}
