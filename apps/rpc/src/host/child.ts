/** The compute host's side. It runs a `LocalHost` for its parent, and ends when the parent does. */
import { toRpcError } from "../errors.js";
import { type ChildFrame, framesOf, HEARTBEAT_MS, type ParentFrame, sendFrame } from "./frames.js";
import { LocalHost } from "./local-host.js";

const send = (frame: ChildFrame): void => sendFrame(process.stdout, frame);

async function serve(host: LocalHost, frame: Extract<ParentFrame, { type: "turn.start" | "control" }>): Promise<void> {
  const to = { request_id: frame.request_id, sid: frame.sid };
  try {
    if (frame.type === "control") {
      const { route_name, command } = frame;
      return send({ type: "control.ack", route_name, ...to, ...(await host.control(frame, route_name, command)) });
    }
    const end = await host.turn(frame, frame, {
      started: (state) => send({ type: "turn.started", ...to, ...state }),
      delta: (text) => send({ type: "turn.delta", ...to, text }),
    });
    send({ type: "turn.end", ...to, ...end });
  } catch (error) {
    const { code, message } = toRpcError(error);
    send({ type: frame.type === "control" ? "control.error" : "turn.error", ...to, code, message });
  }
}

export async function runComputeHost(home: string, build: string): Promise<void> {
  const host = new LocalHost();
  // Ctrl-C reaches the whole process group, and the parent decides what follows.
  process.on("SIGINT", () => {});
  process.on("SIGTERM", () => process.exit(143));
  process.stdout.on("error", () => {});
  send({ type: "hello", host_pid: process.pid, build_sha: build, hermes_home: home });
  setInterval(() => send({ type: "hb" }), HEARTBEAT_MS).unref();
  for await (const frame of framesOf<ParentFrame>(process.stdin)) {
    if (frame?.type === "shutdown") break;
    if (frame?.type === "interrupt") {
      host.interrupt(frame.sid);
      send({ type: "interrupt.ack", request_id: frame.request_id, sid: frame.sid });
    } else if (frame?.type === "control" || frame?.type === "turn.start") void serve(host, frame);
    else send({ type: "error", message: "That frame is not known." });
  }
  await host.shutdown();
  send({ type: "shutdown.ack" });
}
