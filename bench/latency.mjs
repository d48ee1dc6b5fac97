// How long one RPC client waits for its answers while another saves a large conversation.
import { spawn } from "node:child_process";
import { once } from "node:events";
import WebSocket from "ws";
import { programPath } from "./measure.mjs";

async function client(port) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}/api/ws?token=bench`);
  await once(socket, "message");
  return async (method, params) => {
    socket.send(JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }));
    const { result, error } = JSON.parse((await once(socket, "message"))[0]);
    if (error) throw new Error(error.message);
    return result;
  };
}

export async function latencyDuringSave(home) {
  const env = { ...process.env, TURNKEEP_RPC_TOKEN: "bench" };
  const server = spawn(process.execPath, [programPath("rpc"), "--home", home, "--port", "0"], { env });
  try {
    const [port] = /\d+/.exec(await once(server.stdout, "data"));
    const [saver, other] = [await client(port), await client(port)];
    const { session_id } = await other("session.create", {});
    let isSaving = true;
    const save = saver("session.save", { session_id: "big-0" }).finally(() => {
      isSaving = false;
    });
    const waits = [];
    while (isSaving) {
      const start = performance.now();
      await other("session.history", { session_id });
      waits.push(performance.now() - start);
    }
    await save;
    waits.sort((a, b) => a - b);
    return { calls: waits.length, p99: waits[Math.ceil(waits.length * 0.99) - 1], worst: waits.at(-1) };
  } finally {
    server.kill();
  }
}
