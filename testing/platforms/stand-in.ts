// What the stand-ins for Telegram, Discord and Slack share: a loopback server, a record of what arrived, and faults.
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { WebSocketServer } from "ws";

/** A request's fields, and its file if it has one. */
async function parse(request) {
  const [bytes, type = ""] = [await buffer(request), request.headers["content-type"]];
  if (type.includes("json")) return { fields: JSON.parse(String(bytes) || "{}") };
  if (!type.includes("multipart")) return { fields: Object.fromEntries(new URLSearchParams(String(bytes))) };
  const parsed = { fields: {}, file: undefined };
  for (const part of bytes
    .toString("latin1")
    .split(`--${/boundary=(.*)/.exec(type)[1]}`)
    .slice(1, -1)) {
    const [head] = part.split("\r\n\r\n", 1);
    const body = Buffer.from(part.slice(head.length + 4, -2), "latin1");
    const name = /filename="?([^"\r\n]*)/.exec(head)?.[1];
    if (name) parsed.file = { name, bytes: body };
    else parsed.fields[/name="([^"]*)"/.exec(head)[1]] = String(body);
  }
  return parsed;
}

/**
 * `handle` returns `[status, body, headers]`, or nothing to drop the connection. It takes a fault for an upload from
 * `faults`, and for a text from `textFaults`: "429", "429 for an hour", "500", "drop", "refuse" or "too large".
 */
export async function standIn(handle, onSocket = () => {}) {
  const state = { posts: [], faults: [], textFaults: [], menu: [], url: "" };
  const server = createServer(async (request, response) => {
    const parsed = await parse(request).catch(() => undefined);
    const answer =
      parsed &&
      (await handle(
        { ...parsed, path: decodeURIComponent(request.url.split("?")[0]), headers: request.headers },
        state,
      ));
    if (!answer) return response.destroy();
    const [status, body, headers = {}] = answer;
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  });
  const sockets = new WebSocketServer({ server }).on("connection", (socket) =>
    onSocket(
      socket.on("error", () => {}),
      state,
    ),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets.clients) socket.terminate();
    server.closeAllConnections();
    server.close();
  });
  state.url = `http://127.0.0.1:${server.address().port}`;
  /** As when the network is gone: nothing that the bot sends on a WebSocket is read. Returns the way back. */
  state.deafen = () => {
    const deaf = [...sockets.clients];
    for (const socket of deaf) socket.pause();
    return () => {
      for (const socket of deaf) socket.resume();
    };
  };
  return state;
}
