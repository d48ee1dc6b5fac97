// A client of the built turnkeep-rpc, on stdio or on a WebSocket.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { onTestFinished, vi } from "vitest";
import WebSocket from "ws";
import { start } from "./programs.js";

export const TOKEN = "open-sesame";
export const until = (check) => vi.waitFor(check, { timeout: 30_000, interval: 10 });

export function found(find) {
  return until(() => {
    const value = find();
    if (value === undefined || value === null || value === false) throw new Error(`still waiting for ${find}`);
    return value;
  });
}

/** The newest child of a process, if it has any. Linux only. */
export const childOf = (pid) =>
  readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g)?.map(Number).at(-1);

export async function startServer(home, { port = false, env = {} } = {}) {
  const run = start("rpc", ["--home", home, ...(port ? ["--port", "0"] : [])], {
    env: { TURNKEEP_RPC_TOKEN: TOKEN, ...env },
  });
  onTestFinished(async () => {
    run.child.kill();
    await run.done;
  });
  const url = port && `ws://127.0.0.1:${(await found(() => /READY port=(\d+)/.exec(run.seen.stdout)))[1]}/api/ws`;
  const hostPid = () => childOf(run.child.pid);
  async function killHost() {
    const pid = await found(hostPid);
    process.kill(pid, "SIGKILL");
    await found(() => hostPid() !== pid);
  }
  return { ...run, url, killHost };
}

export async function connect(home, { port = false, env = {} } = {}) {
  const server = await startServer(home, { port, env });
  const frames = [];
  let write = (text) => server.child.stdin.write(`${text}\n`);
  if (port) {
    const socket = new WebSocket(`${server.url}?token=${TOKEN}`).on("message", (data) =>
      frames.push(JSON.parse(String(data))),
    );
    await once(socket, "open");
    write = (text) => socket.send(text);
  } else {
    let rest = "";
    server.child.stdout.on("data", (text) => {
      const lines = (rest + text).split("\n");
      rest = lines.pop();
      frames.push(...lines.map((line) => JSON.parse(line)));
    });
  }

  let ids = 0;
  /** Gives the result, or `{ code, message }`. */
  async function call(method, params = {}) {
    const id = `r${++ids}`;
    write(JSON.stringify({ jsonrpc: "2.0", id, method, params }));
    const reply = await found(() => frames.find((frame) => frame.id === id));
    return reply.result ?? reply.error;
  }
  const events = (type = undefined) =>
    frames
      .filter((frame) => frame.method === "event" && (!type || frame.params.type === type))
      .map(({ params }) => params);
  async function turn(session_id, text) {
    const before = events("message.complete").length;
    await call("prompt.submit", { session_id, text });
    return (await found(() => events("message.complete")[before])).payload;
  }
  return { server, frames, write, call, events, turn };
}
